-- Type the steps in $STEPS into this Neovim, and write what each one led to into $RESULTS.

local buffer = vim.api.nvim_get_current_buf()

local function text_of(which)
  return table.concat(vim.api.nvim_buf_get_lines(which, 0, -1, false), "\n") .. "\n"
end

-- Each returns what it sees, or nothing while there is nothing to see yet.
local observers = {
  change = function(before)
    return text_of(buffer) ~= before and text_of(buffer)
  end,
  float = function()
    local window = vim.b[buffer].lsp_floating_preview
    return window and text_of(vim.api.nvim_win_get_buf(window))
  end,
  menu = function()
    return vim.fn.getcmdtype() ~= "" and vim.fn.getcmdprompt()
  end,
  ghost = function()
    local namespace = vim.api.nvim_get_namespaces()["nvim.lsp.inline_completion"]
    local mark = vim.api.nvim_buf_get_extmarks(buffer, namespace, 0, -1, { details = true })[1]
    return mark and mark[4].virt_text[1][1]
  end,
}

-- Unlike vim.wait, this lets Neovim go on reading keys.
local function await(what, observe)
  local thread = coroutine.running()
  for _ = 1, 1200 do
    vim.defer_fn(function()
      coroutine.resume(thread)
    end, 100)
    coroutine.yield()
    local seen = observe()
    if seen then
      return seen
    end
  end
  error("no " .. what .. " came; the buffer holds:\n" .. text_of(buffer))
end

local function run()
  await("server", function()
    return vim.lsp.get_clients({ bufnr = buffer, name = "defscribe" })[1]
  end)
  local results = {}
  for _, step in ipairs(vim.json.decode(vim.env.STEPS)) do
    local keys, awaited, before = step[1], step[2], text_of(buffer)
    vim.api.nvim_input(keys)
    table.insert(results, await(awaited, function()
      return observers[awaited](before)
    end))
  end
  vim.fn.writefile({ vim.json.encode(results) }, vim.env.RESULTS)
end

coroutine.wrap(function()
  local succeeded, problem = pcall(run)
  if not succeeded then
    io.stderr:write(problem)
  end
  vim.cmd(succeeded and "qall!" or "cquit")
end)()

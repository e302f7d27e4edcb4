"""Tiny random checkpoints, and a stand-in for the Hub that serves them on this machine."""

import hashlib
import json
import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import tokenizers

CHAT_CONTROLS = ["<|im_start|>", "<|im_end|>"]
QWEN_CONTROLS = ["<|endoftext|>", *CHAT_CONTROLS, "<|object_ref_start|>", "<|fim_prefix|>"]


def byte_tokenizer(folder, controls=CHAT_CONTROLS):
    """Save a tokenizer that has one token for each byte, and some control tokens."""
    alphabet = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    vocabulary = {token: index for index, token in enumerate(alphabet)}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, merges=[]))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    tokenizer.add_special_tokens(controls)
    tokenizer.save(str(folder / "tokenizer.json"))


def tiny_checkpoint(folder, layout, tokenizer_folder, shard_size="1GB", **options):
    """Save a random model of a layout, in bfloat16 as real ones come, and return it."""
    # These take seconds to import, and the other helpers do without them.
    import torch
    import transformers

    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        layout,
        vocab_size=49152 + 64,
        hidden_size=64,
        intermediate_size=128,
        num_hidden_layers=2,
        num_attention_heads=4,
        rope_parameters={"rope_type": "default", "rope_theta": 500.0},
        **{"num_key_value_heads": 2} | options,
    )
    model = transformers.AutoModelForCausalLM.from_config(config)
    for parameter in model.parameters():
        parameter.data += torch.randn_like(parameter) * 0.15
    model.to(torch.bfloat16).save_pretrained(folder, max_shard_size=shard_size)
    shutil.copy(tokenizer_folder / "tokenizer.json", folder)
    return transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)


def plant_outliers(model, place, factor=1000):
    """Make one channel huge at some place in a model, without changing what it computes."""
    if place == "output":
        model.model.norm.weight.data[0] *= factor
        model.lm_head.weight.data[:, 0] /= factor
        return
    for layer in model.model.layers:
        attention, mlp = layer.self_attn, layer.mlp
        columns = [0]
        if place == "attention":
            maker = layer.input_layernorm
            readers = [attention.q_proj, attention.k_proj, attention.v_proj]
        elif place == "values":
            maker, readers = attention.v_proj, [attention.o_proj]
            columns = [head * attention.head_dim for head in range(attention.num_key_value_groups)]
        elif place == "mlp":
            maker, readers = layer.post_attention_layernorm, [mlp.gate_proj, mlp.up_proj]
        else:
            maker, readers = mlp.up_proj, [mlp.down_proj]
        for parameter in maker.parameters():
            parameter.data[0] *= factor
        for reader in readers:
            reader.weight.data[:, columns] /= factor


class Hub(ThreadingHTTPServer):
    """Serves one folder as every repository but those of the owner "nobody".

    The owners in `forbidden` answer 403. While `go_on` is clear, weights stall halfway.
    """

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder = folder
        self.commit = "a" * 40
        self.requests = []
        self.forbidden = set()
        self.halfway = threading.Event()
        self.go_on = threading.Event()
        self.go_on.set()

    def environment(self, folder):
        """Return the environment of a machine with empty caches in a folder, whose Hub this is."""
        return {
            "HF_ENDPOINT": f"http://127.0.0.1:{self.server_port}",
            "HF_HUB_CACHE": str(folder / "hub"),
            "DEFSCRIBE_CACHE": str(folder / "cache"),
        }

    def downloads(self, name):
        return [path for verb, path in self.requests if verb == "GET" and path.endswith(name)]


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append((self.command, self.path))
        path = self.server.folder / self.path.rpartition("/")[2]
        _, owner, *_, revision, _ = self.path.split("/")
        if owner in self.server.forbidden:
            status, error = 403, "Forbidden"
        elif owner == "nobody":
            status, error = 404, "RepoNotFound"
        elif not path.is_file():
            status, error = 404, "EntryNotFound"
        else:
            status, error = 200, ""
        data = json.dumps({"error": error}).encode() if error else path.read_bytes()
        self.send_response(status)
        self.send_header("X-Error-Code", error)
        self.send_header("X-Repo-Commit", self.server.commit if revision == "main" else revision)
        self.send_header("ETag", hashlib.sha256(data).hexdigest())
        self.send_header("Content-Length", len(data))
        self.end_headers()
        return data

    def do_GET(self):
        data = self.do_HEAD()
        self.wfile.write(data[: len(data) // 2])
        if self.path.endswith(".safetensors"):
            self.server.halfway.set()
            self.server.go_on.wait(60)
        self.wfile.write(data[len(data) // 2 :])

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    with Hub(folder) as hub:
        hub.handle_error = lambda *_: None
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield hub
        finally:
            hub.go_on.set()
            hub.shutdown()

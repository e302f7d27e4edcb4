"""A function that is nearly the same as a documented one does not take over its claims."""

import re

import pytest

from defscribe.syntax.module import Module
from support import defscribe, write_files

# The documented function's header, docstring and body; the other's header and body; and the claim.
PAIRS = [
    (
        "move_report(report, folder)",
        "Move the report into the folder and remove the original.",
        "shutil.copy(report, folder); os.unlink(report)",
        "copy_report(report, folder)",
        "shutil.copy(report, folder)",
        "remove|original",
    ),
    (
        "pop_job(queue)",
        "Return the next job and delete it from the queue.",
        "job = queue.items[0]; del queue.items[0]; return job",
        "peek_job(queue)",
        "job = queue.items[0]; return job",
        "delet|remov",
    ),
    (
        "read_secret(path)",
        "Read the file and decrypt its contents.",
        "data = path.read_bytes(); return decrypt(data)",
        "read_public(path)",
        "data = path.read_bytes(); return data",
        "decrypt|secret",
    ),
    (
        "sorted_names(users)",
        "Return the names of the users in alphabetical order.",
        "return sorted(user.name for user in users)",
        "user_names(users)",
        "return list(user.name for user in users)",
        "alphabet|order|sort",
    ),
    (
        "save_order(db, order)",
        "Save the order and commit the transaction.",
        "db.add(order); db.commit()",
        "stage_order(db, order)",
        "db.add(order)",
        "commit|transaction",
    ),
    (
        "fetch_cached(url)",
        "Fetch a page, reusing the cached copy for an hour.",
        "return CACHE.get(url) or client.get(url).text",
        "fetch_page(url)",
        "return client.get(url).text",
        "cach|hour|reus",
    ),
    (
        "send_urgent(user, text)",
        "Send a message and ring the user's phone.",
        "user.inbox.append(text); user.phone.ring()",
        "send_note(user, text)",
        "user.inbox.append(text)",
        r"\bring|phone",
    ),
    (
        "clean_title(title)",
        "Strip the title and convert it to lower case.",
        "return title.strip().lower()",
        "trim_title(title)",
        "return title.strip()",
        "lower",
    ),
    (
        "delete_tree(folder)",
        "Delete a folder recursively, with all its contents.",
        "log(folder); shutil.rmtree(folder)",
        "delete_folder(folder)",
        "log(folder); os.rmdir(folder)",
        "recursi|contents",
    ),
    (
        "gross_total(lines)",
        "Return the total of the lines, including sales tax.",
        "return sum(x.price for x in lines) * TAX_RATE",
        "net_total(lines)",
        "return sum(x.price for x in lines)",
        "tax",
    ),
    (
        "active_users(users)",
        "Return the users that are active, leaving out banned ones.",
        "return [u for u in users if u.active and not u.banned]",
        "recent_users(users)",
        "return [u for u in users if u.active]",
        "ban",
    ),
    (
        "write_atomic(path, text)",
        "Write the text atomically, through a temporary file.",
        "tmp = scratch(path); tmp.write_text(text); tmp.replace(path)",
        "write_plain(path, text)",
        "path.write_text(text)",
        "atomic|tempor",
    ),
    (
        "stop_worker(worker)",
        "Stop the worker and wait until it has finished.",
        "worker.signal.set(); worker.join()",
        "cancel_worker(worker)",
        "worker.signal.set()",
        "wait|finish",
    ),
    (
        "parse_strict(text)",
        "Parse the settings and validate them against the schema.",
        "data = json.loads(text); SCHEMA.validate(data); return data",
        "parse_loose(text)",
        "data = json.loads(text); return data",
        "valid|schema",
    ),
    (
        "unique_tags(posts)",
        "Collect the tags of the posts, without duplicates.",
        "return {tag for post in posts for tag in post.tags}",
        "all_tags(posts)",
        "return [tag for post in posts for tag in post.tags]",
        "duplic|unique",
    ),
    (
        "post_retrying(client, body)",
        "Post the body, retrying up to three times.",
        "return retry(3, client.post, body)",
        "post_once(client, body)",
        "return call(client.post, body)",
        "retr|three",
    ),
    (
        "archive_log(log)",
        "Compress the log and upload it to cold storage.",
        "packed = gzip.compress(log.data); bucket.upload(packed)",
        "shrink_log(log)",
        "packed = gzip.compress(log.data); return packed",
        "upload|storage",
    ),
    (
        "reset_password(user, word)",
        "Set the password and log the user out everywhere.",
        "user.digest = digest(word); user.sessions.clear()",
        "change_password(user, word)",
        "user.digest = digest(word)",
        r"\bout\b|everywhere",
    ),
    (
        "elapsed_ms(start)",
        "Return the time since the start, in milliseconds.",
        "return (clock() - start) * 1000",
        "elapsed_time(start)",
        "return clock() - start",
        "milli",
    ),
    (
        "merge_deep(base, extra)",
        "Merge two settings, including their nested tables.",
        "return combine(base, extra, nested=True)",
        "merge_flat(base, extra)",
        "return combine(base, extra)",
        "nested",
    ),
]


@pytest.mark.usefixtures("model_folder")
def test_no_claim_is_lent(tmp_path):
    files, targets = {}, []
    for number, (header, docstring, body, other_header, other_body, _) in enumerate(PAIRS):
        text = f'def {header}:\n    """{docstring}"""\n    {body}\n\n\n'
        text += f"def {other_header}:\n    {other_body}\n"
        files[f"m{number}.py"] = text.replace("; ", "\n    ")
        targets.append(f"m{number}.py::{other_header.partition('(')[0]}")
    done = defscribe("doc", "--write", *targets, cwd=write_files(tmp_path, files))
    assert done.returncode == 0, done.stderr
    written = [Module((tmp_path / name).read_text()).functions[1].docstring.value for name in files]
    claims = [pair[-1] for pair in PAIRS]
    assert [
        t for t, claim in zip(written, claims, strict=True) if re.search(claim, t.lower())
    ] == []

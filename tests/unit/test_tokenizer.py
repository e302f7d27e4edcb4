import pytest

from checkpoints import QWEN_CONTROLS, byte_tokenizer
from defscribe.errors import DefscribeError
from defscribe.models.tokenizer import TUNED_MARK, ChatTokenizer


def spelled(tokens):
    return "".join(tokens).replace("Ġ", " ").replace("Ċ", "\n")


def test_only_qwen_gets_a_system_turn(tmp_path):
    turns = "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\nHo"
    byte_tokenizer(tmp_path)
    assert spelled(ChatTokenizer(tmp_path).chat("Hi", "Ho")) == turns

    byte_tokenizer(tmp_path, QWEN_CONTROLS)
    system = "You are Qwen, created by Alibaba Cloud. You are a helpful assistant."
    expected = f"<|im_start|>system\n{system}<|im_end|>\n{turns}"
    assert spelled(ChatTokenizer(tmp_path).chat("Hi", "Ho")) == expected


@pytest.mark.parametrize("version", [0, 1, 2])
def test_the_mark_gives_the_version_of_the_prompts(tmp_path, version):
    byte_tokenizer(tmp_path)
    if version:
        (tmp_path / TUNED_MARK).write_text(f'{{"prompts": {version}}}')
    tokenizer = ChatTokenizer(tmp_path)
    assert (tokenizer.prompts, tokenizer.is_tuned) == (version, version > 0)


@pytest.mark.parametrize(
    ("mark", "message"),
    [
        ('{"prompts": 3}', "version 3.*upgrade defscribe"),
        ("", "is damaged"),
        ("[]", "is damaged"),
        ("{}", "is damaged"),
        ('{"prompts": "2"}', "is damaged"),
        ('{"prompts": true}', "is damaged"),
        ('{"prompts": 0}', "is damaged"),
    ],
)
def test_a_newer_or_damaged_mark_is_refused(tmp_path, mark, message):
    byte_tokenizer(tmp_path)
    (tmp_path / TUNED_MARK).write_text(mark)
    with pytest.raises(DefscribeError, match=message):
        ChatTokenizer(tmp_path)

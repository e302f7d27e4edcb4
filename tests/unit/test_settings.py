import pytest

from defscribe.errors import DefscribeError
from defscribe.models.install.registry import SHORT_NAMES, HubModel, find_model
from defscribe.settings import AUTO_MODEL, DEFAULT_MODEL, settings_for


@pytest.fixture
def settings(tmp_path):
    def read(content, name="pyproject.toml", **user):
        (tmp_path / name).write_text(content, "utf-8")
        return settings_for(tmp_path / "src" / "deep", user, "the editor")

    return read


def test_the_user_wins_over_the_project(settings):
    project = "\ufeff[tool.defscribe]\nstyle = 'numpy'\nline-length = 70"
    assert (settings(project).style, settings(project).line_length) == ("numpy", 70)
    assert settings(project, style="sphinx").style == "sphinx"
    assert settings(project, style="auto", lineLength=None) == settings(project)


def test_a_project_cannot_choose_the_model(settings, caplog, monkeypatch):
    assert settings("[tool.defscribe]\nmodel = 'evil/model'").model == AUTO_MODEL
    assert "`model` is ignored" in caplog.text
    monkeypatch.setenv("DEFSCRIBE_MODEL", "my/model")
    assert settings("").model == "my/model"


@pytest.mark.parametrize(
    ("name", "content", "length"),
    [
        ("pyproject.toml", "[tool.black]\nline-length = 110", 110),
        ("pyproject.toml", "[tool.ruff.lint]\nselect = []", 88),
        ("ruff.toml", "line-length = 95", 95),
        ("setup.cfg", "[flake8]\nmax-line-length = 99", 99),
        ("setup.cfg", "not an ini file", None),
    ],
)
def test_the_formatters_line_length_is_used(settings, name, content, length):
    assert settings(content, name).line_length == length


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[tool.defscribe]\nstyle = 'epytext'", r"pyproject.toml: `style` must be one of"),
        ("[tool.defscribe]\nline-length = '80'", "must be a whole number"),
        ("[tool]\ndefscribe = 1", "must be a table"),
        ("[tool", r"pyproject.toml: .*"),
    ],
)
def test_a_bad_setting_is_named(settings, content, message):
    with pytest.raises(DefscribeError, match=message):
        settings(content)


def test_model_names(tmp_path, monkeypatch):
    (tmp_path / "owner/model").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    assert find_model("owner/model") == HubModel("owner/model")
    assert find_model(str(tmp_path)) == tmp_path
    assert find_model("HuggingFaceTB/SmolLM2-360M-Instruct") == SHORT_NAMES["smollm2-360m"]
    assert find_model(DEFAULT_MODEL).adapter.is_dir()
    assert find_model("qwen2.5-coder-1.5b").repository == "Qwen/Qwen2.5-Coder-1.5B-Instruct"
    with pytest.raises(DefscribeError, match="unknown model 'owner': use one of"):
        find_model("owner")

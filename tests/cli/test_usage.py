import subprocess
import sys

import pytest
from skills_ref.validator import validate
from support.agent import fetched_rows

from collect_all.workspace.folder import load_workspace


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            'keywords = ["光伏", "多晶硅"]',
            'keyword = ["光伏"]',
            "news[solar].keyword: unknown key. Did you mean 'keywords'?",
        ),
        ('["example.com"]', '["com.cn"]', "anyone can register a name under 'com.cn'"),
        ('title = "光伏"', 'title = "光伏"\nexclude = ["硅"]', "'硅' is part of the keyword '多晶硅'"),
        ('source = "cfets"', 'source = "cfet"', "Did you mean 'cfets'?"),
        ('market = "XNYS"', 'market = "XNYZ"', "instruments[ZVZZT].market: unknown market 'XNYZ'. Did you mean"),
    ],
)
def test_a_mistake_in_the_desk_exits_2_before_any_request(desk, old, new, said):
    desk.edit(old, new)
    result = desk.cli("run")
    assert (result.code, desk.server.requests) == (2, [])
    assert said in result.stderr


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["rerun", "lithum"], "Did you mean 'lithium'?"),
        (["rerun"], "is required"),
        (["run", "--date", "19/08/2026"], "year first"),
        (["run", "--date", "0001-01-01"], "cannot be meant"),
        (["collect", "--date", "2199-01-01"], "has not begun"),
        (["verify", "missing.docx"], "There is no file"),
        (["init"], "already there"),
    ],
)
def test_bad_usage_exits_2_and_leaves_nothing(desk, arguments, said):
    result = desk.cli(*arguments)
    assert result.code == 2 and said in result.stderr
    assert [path.name for path in desk.root.iterdir()] == ["desk.toml"]


def test_an_error_is_one_json_object_too(desk):
    (desk.root / "desk.toml").unlink()
    result = desk.cli("status", "--json")
    assert (result.code, result.json["ok"]) == (2, False)
    assert "collect_all init" in result.json["findings"][0]["message"]


def test_a_folder_that_cannot_be_written_is_a_message(desk):
    (desk.root / "audit").write_text("in the way")
    result = desk.cli("collect")
    assert result.code == 1 and "audit could not be used" in result.stderr


def test_init_makes_a_desk_and_a_valid_skill(desk):
    assert desk.cli("init", "mine").code == 0
    assert load_workspace(desk.root / "mine").desk.report.name == "new-energy"
    assert validate(desk.root / "mine/.agents/skills/collect-all") == []


def test_status_and_save_import_no_heavy_library(desk):
    fetched_rows(desk)
    raw_file = next(desk.root.glob("checkpoints/*/raw/lithium-*"))
    for arguments in (["status"], ["save", "--raw-file", raw_file]):
        command = [sys.executable, "-X", "importtime", "-m", "collect_all", *arguments, "--date", "2026-08-19"]
        imports = subprocess.run(command, cwd=desk.root, capture_output=True, text=True, check=True).stderr
        loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
        assert "pydantic" in loaded and not loaded & {"prefect", "pandas", "httpx", "docx"}

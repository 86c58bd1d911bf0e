"""A scripted writer."""

import json

from support.model import call


def given(asked):
    """The section, stories and prices of a request."""
    return json.loads(asked.texts[0].partition("\n")[2])


def draft(asked, comment="本栏消息如下。", summaries=None, **extra):
    """An honest draft. `summaries` replaces those of the stories whose titles hold its keys."""
    stories = given(asked)["stories"]
    if "points" in asked.body["tools"][0]["function"]["parameters"]["properties"]:
        return call("submit", points=[{"text": stories[0]["title"] + "。", "cites": [stories[0]["id"]]}])
    digests = []
    for story in stories:
        own = [text for words, text in (summaries or {}).items() if words in story["title"]]
        summary = own[0] if own else story["text"].partition("。")[0] + "。"
        labels = {"tags": ["supply"], "importance": 3, "compliance": "clear"}
        digests.append({"id": story["id"], "summary": summary} | labels | extra)
    return call("submit", stories=digests, comment={"text": comment, "cites": [story["id"] for story in stories]})


def use_writer(desk, model, more=""):
    with (desk.root / "desk.toml").open("a", encoding="utf-8") as file:
        file.write(f'\n[writer]\nmodel = "scripted"\nbase_url = "{model.url}"\n{more}\n')

"""The card that goes in every model folder."""

from typing import Any

from ocrmem.outputs.templating import templates


def model_card(settings: dict[str, Any]) -> str:
    card = templates().overlay(autoescape=False).get_template("model_card.md")
    return card.render(settings) + "\n"

"""Draws contracts of a few pages, with their right values and schemas, to fit the scorer on.

Usage: contracts.py OUT_DIR [--seed N] [--count N]. Needs what office_forms.py needs.
"""

import random
import re
import tomllib
from datetime import date, timedelta
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

import office_forms
from office_forms import FACES, HEIGHT, WIDTH, Grammar
from reportlab.lib.enums import TA_CENTER, TA_JUSTIFY, TA_LEFT, TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import KeepTogether, Paragraph, SimpleDocTemplate, Table

WORDS: dict[str, Any] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
# How a contract comes by its date, and how often. Each has its wordings under `words`.
DATINGS = {"stated": 12, "deferred": 2, "late": 1, "signed": 3, "blank": 2}


def spell(day: date, chance: random.Random) -> str:
    ending = {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10 * (day.day // 10 != 1), "th")
    return str(chance.choice(WORDS["dates"]).format(day, f"{day.day}{ending}"))


def settle(say: Grammar, kind: dict[str, Any]) -> tuple[date, date]:
    """Chooses what the contract says throughout. Gives the days it is made and takes effect."""
    chance, fixed = say.chance, say.fixed
    made = say.day
    days = {"made": made, "later": made + timedelta(chance.randint(5, 60))}
    days |= {"before": made - timedelta(chance.randint(1, 9))}
    days |= {"earlier": made - timedelta(chance.randint(90, 900))}
    fixed |= {key: spell(day, chance) for key, day in days.items()}
    # A letter is not headed "the 3rd day of May".
    fixed["top"] = re.sub(r"the (\w+) day of", r"\1", fixed["made"])
    fixed["year"] = str(made.year)
    law = chance.choice(WORDS["words"]["state"] + WORDS["countries"])
    prefix = "Commonwealth" if law in WORDS["commonwealths"] else "State"
    fixed |= {"law": law, "realm": law if law in WORDS["countries"] else f"the {prefix} of {law}"}
    fixed["venue"] = say("<{realm}|{realm}|{city_state}>")
    fixed["ra"], fixed["rb"] = chance.choice(kind["roles"]).split("/")
    for side, odds in zip("ab", kind["persons"], strict=True):
        is_person = chance.random() < odds
        fixed[side] = say("{name}" if is_person else "{firm}")
        fixed[f"{side}_signer"] = fixed[side] if is_person else say("{name}")
        fixed[f"{side}_address"] = say("{street}~{town}")
        about = say("{individual}" if is_person else "{entity}")
        fixed[f"{side}_about"] = about.replace("@", fixed[f"{side}_address"].replace("~", ", "))
    fixed["term"] = say(kind["term"])
    fixed["sum"] = str(chance.randrange(*kind["amounts"]))
    fixed["amount"] = say("<$|$|$|US$|USD >") + f"{int(fixed['sum']):,}" + say("<|.00>")
    fixed["title"] = say(kind["title"])
    return made, days["later"]


def compose(say: Grammar, kind: dict[str, Any], dating: str, is_letter: bool) -> list[str]:
    """The paragraphs. A first `^` centres one, and a first `]` sets it to the right."""
    chance, fixed = say.chance, say.fixed
    case = str.upper if chance.random() < 0.3 else str
    for side in "ab":
        role = say('<|the |the |hereinafter |hereinafter called the >"{r' + side + '}"')
        fixed[f"{side}_full"] = f"{case(fixed[side])}{fixed[f'{side}_about']} ({role})"
    fixed["when"] = say(f"{{when_{dating}}}")
    texts = [say("{exhibit}")] if chance.random() < 0.45 else []
    if is_letter:
        texts += [say(part) for part in ("{letter_head}", "{letter_date}", "{letter_to}")]
        texts += [say("{letter_greeting}"), say("{letter_opening}")]
    else:
        texts += [f"^*{fixed['title'].upper()}*", say("{opening}")]
    texts += [say(text) for text in (kind["recital"], "{history}") if chance.random() < 0.6]
    others = chance.sample(WORDS["clauses"], chance.randint(13, len(WORDS["clauses"]) - 2))
    for clause in kind["clauses"][1:]:
        others.insert(int(chance.triangular(0, len(others), 0)), clause)
    for key in ["governing"] * bool(fixed["law"]) + ["effect_" + dating]:
        if key in say.words:
            others.insert(chance.randint(4, len(others)), f"{{{key}}}")
    style = chance.choice(WORDS["headings"])
    for number, clause in enumerate(kind["clauses"][:1] + others, 1):
        head, body = say(clause).split(": ", 1)
        body = body.upper() if clause == "{governing}" and chance.random() < 0.15 else body
        texts.append(style.format(number, head, head.upper()) + body)
    return [*texts, say("{letter_closing}" if is_letter else "{closing}")]


def signature(say: Grammar, side: str, dated: str, shows_role: bool) -> str:
    name, signer = say.fixed[side], say.fixed[f"{side}_signer"]
    lines = [say.fixed["r" + side].upper() + ":"] * shows_role
    mark = f"/s/ {signer}" if say.fixed["is_signed"] else "_" * 22
    if name == signer:
        lines += [mark, name]
    else:
        lines += [f"*{say.fixed['sign_' + side]}*", f"By: {mark}", f"Name: {signer}"]
        lines += [say("Title: {officer}")]
    return "~".join(lines + [f"Date: {dated}"] * bool(dated))


def typeset(path: Path, texts: list[str], blocks: list[str], chance: random.Random) -> None:
    face = chance.choices(list(FACES), [3, 6, 1])[0]
    size = chance.uniform(9.5, 10 if face == "Courier" else 11.5)
    body, is_curly = chance.choice([TA_LEFT, TA_JUSTIFY]), chance.random() < 0.6
    indent, margin = chance.choice([0, 0, 24]), chance.uniform(45, 75)

    def paragraph(text: str) -> Any:
        align = {"^": TA_CENTER, "]": TA_RIGHT}.get(text[0], TA_LEFT if "~" in text else body)
        style = ParagraphStyle("", fontName=face, fontSize=size, leading=size * 1.2, spaceAfter=9)
        style.alignment, style.firstLineIndent = (
            align,
            indent * (len(text) > 150 and "~" not in text),
        )
        text = escape(re.sub(r"(?<!\.)\.\.(?!\.)", ".", text.lstrip("^]")))
        text = re.sub(r'"(.*?)"', r"“\1”", text).replace("'s", "’s") if is_curly else text
        return Paragraph(re.sub(r"\*(.*?)\*", r"<b>\1</b>", text).replace("~", "<br/>"), style)

    folio = chance.choice(["{}", "- {} -", "Page {}", ""])

    def foot(canvas: Any, _document: Any) -> None:
        canvas.setFont(face, 9)
        canvas.drawCentredString(WIDTH / 2, 30, folio.format(canvas.getPageNumber()))

    ends = [paragraph(block) for block in blocks]
    ends = (
        [Table([ends], style=[("VALIGN", (0, 0), (1, 0), "TOP")])]
        if chance.random() < 0.6
        else ends
    )
    margins = {f"{edge}Margin": margin for edge in ("left", "right", "top", "bottom")}
    document = SimpleDocTemplate(str(path), pagesize=(WIDTH, HEIGHT), invariant=True, **margins)
    document.build([*map(paragraph, texts), KeepTogether(ends)], foot, foot)


def draw(path: Path, family: str, _number: int, chance: random.Random) -> tuple[Any, Any]:
    """Gives the right values, and the schema's properties."""
    kind, is_letter = WORDS["kinds"][family.removesuffix("letter")], family.endswith("letter")
    say = Grammar(chance, office_forms.WORDS["words"] | WORDS["words"])
    fixed, (made, later) = say.fixed, settle(say, kind)
    dating = chance.choices(list(DATINGS), list(DATINGS.values()))[0]
    dating = chance.choice(["stated", "stated", "above", "deferred"]) if is_letter else dating
    if chance.random() < 0.08:
        fixed["law"] = ""
    texts = compose(say, kind, dating, is_letter)
    fixed["is_signed"] = "yes" * (
        dating != "blank" and (dating == "signed" or chance.random() < 0.7)
    )
    dates = chance.choice([["", ""], [fixed["made"] if fixed["is_signed"] else "_" * 12] * 2])
    if dating == "signed":
        dates = chance.sample([fixed["made"], chance.choice([fixed["made"], fixed["before"]])], 2)
    is_upper, shows_role = chance.random() < 0.5, not is_letter and chance.random() < 0.4
    fixed |= {f"sign_{side}": fixed[side].upper() if is_upper else fixed[side] for side in "ab"}
    blocks = [signature(say, side, day, shows_role) for side, day in zip("ab", dates, strict=True)]
    blocks[1] = say("<Accepted and agreed|AGREED|Confirmed>:~") * is_letter + blocks[1]
    typeset(path, texts, blocks, chance)

    truth, properties = dict[str, Any](), dict[str, Any]()

    def ask(name: str, value: Any, description: str = "", of: str = "string", **more: Any) -> None:
        truth[name], properties[name] = value, {"type": [of, "null"], **more}
        if description := say(description):
            properties[name]["description"] = description

    # Whether a bare date on a letter is its effective date is arguable, so that is not asked.
    if (is_letter and dating == "stated") or (dating != "late" and chance.random() < 0.35):
        name, day = "agreement_date", made
    else:
        name, day = "effective_date", later if dating == "deferred" else made
    ask(name, None if dating == "blank" else str(day), f"{{about_{name}}}", format="date")
    ask(say("<jurisdiction|governing_law>"), fixed["law"] or None, "{about_law}")
    names = [fixed["a"], fixed["b"]]
    by_role = "fields" in kind and chance.random() < 0.7
    if by_role:
        for role, party in zip(kind["fields"], names, strict=True):
            ask(role + say("<||_name>"), party)
    if not by_role or chance.random() < 0.25:
        item = {"name": {"type": ["string", "null"]}}
        items = {"type": "object", "properties": item, "required": ["name"]}
        ask("parties", [{"name": party} for party in names], of="array", items=items)
    if chance.random() < 0.6:
        ask("term", fixed["term"], "<|how long the agreement lasts|duration, as written>")
    if "amount" in kind and chance.random() < 0.8:
        ask(say(kind["amount"]), int(fixed["sum"]), of="number")
    return truth, properties


if __name__ == "__main__":
    letters = [f"{kind}letter" for kind in ("nda", "employment", "service", "loan")]
    office_forms.run(draw, [*WORDS["kinds"], *letters], 70)

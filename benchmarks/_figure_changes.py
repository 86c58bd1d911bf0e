"""Seeded misstatements. They use their own patterns, so that what the checker cannot read still gets changed."""

import random
import re

NUMBER = re.compile(r"(?<![A-Za-z\d.,:/-])\d+(?:,\d{3})*(?:\.\d+)?")
FIGURE = re.compile(
    NUMBER.pattern
    + r"(?=[多余]?(?:%|万|亿|倍|个百分点|个基点|元|美元|港元|吨|辆|点|GW|MW| (?:percent|million|billion|trillion)))"
    r"|(?<=[$€£])\d+(?:,\d{3})*(?:\.\d+)?"
)
SCALES = [
    ("万亿", "亿"),
    ("亿", "万"),
    ("万", "亿"),
    (" million", " billion"),
    (" billion", " million"),
    (" trillion", " billion"),
]
UNITS = [
    ("万亿元", "%"),
    ("亿元", "亿美元"),
    ("万元", "万港元"),
    ("亿美元", "亿元"),
    ("万美元", "万欧元"),
    ("亿港元", "亿元"),
    ("万吨", "万辆"),
    ("万辆", "万元"),
    ("万股", "万元"),
    ("美元", "欧元"),
    ("元", "美元"),
    ("个百分点", "%"),
    ("个基点", "个百分点"),
    ("%", "个百分点"),
    ("倍", "%"),
    ("GWh", "GW"),
    ("吨", "千克"),
    (" percent", " basis points"),
    (" basis points", " percent"),
]
OPPOSITES = [
    ("增长", "下降"),
    ("上涨", "下跌"),
    ("增加", "减少"),
    ("上升", "下滑"),
    ("上调", "下调"),
    ("流入", "流出"),
    ("买入", "卖出"),
    ("增持", "减持"),
    ("盈利", "亏损"),
    ("涨", "跌"),
    ("rose", "fell"),
    ("up", "down"),
    ("increased", "decreased"),
    ("increase", "decrease"),
    ("gained", "dropped"),
    ("grew", "declined"),
    ("surged", "plunged"),
    ("higher", "lower"),
    ("profit", "loss"),
]
OPPOSITE = dict(OPPOSITES) | {b: a for a, b in OPPOSITES}
WAY = re.compile("|".join(rf"\b{word}\b" if word.isascii() else word for word in OPPOSITE))
CHANGE = re.compile(r"(?<![^，、。：】])([\u4e00-\u9fff]{2,6}?)(?:股价)?[上下]?[涨跌][超逾近]?(\d+(?:\.\d+)?%)")


def _put(text, start, end, new):
    return text[:start] + new + text[end:]


def digit(sentence, chance: random.Random):
    """One digit replaced, or two neighbours exchanged."""
    if not (figures := list(FIGURE.finditer(sentence))):
        return None
    figure = chance.choice(figures)
    place = chance.choice([index for index in range(*figure.span()) if sentence[index].isdigit()])
    pair = sentence[place : place + 2]
    if chance.random() < 0.3 and len(set(pair)) == 2 and pair.isdigit():
        return _put(sentence, place, place + 2, pair[::-1])
    return _put(sentence, place, place + 1, chance.choice([d for d in "123456789" if d != sentence[place]]))


def _suffix(sentence, chance, table):
    options = []
    for number in NUMBER.finditer(sentence):
        for old, new in table:
            if sentence.startswith(old, number.end()):
                new = " percentage points" if old == "%" and sentence.isascii() else new
                options.append(_put(sentence, number.end(), number.end() + len(old), new))
                break
    return options


def scale(sentence, chance):
    options = _suffix(sentence, chance, SCALES)
    return chance.choice(options) if options else None


def unit(sentence, chance):
    options = _suffix(sentence, chance, UNITS)
    options += [_put(sentence, *sign.span(), "€") for sign in re.finditer(r"(?<![A-Z])\$(?=\d)", sentence)]
    return chance.choice(options) if options else None


def direction(sentence, chance):
    """A direction word that has a figure within 15 characters after it."""
    words = [word for word in WAY.finditer(sentence) if FIGURE.search(sentence[word.end() : word.end() + 15])]
    word = chance.choice(words) if words else None
    return word and _put(sentence, *word.span(), OPPOSITE[word[0]])


def swap(sentence, chance):
    """Two different figures of one unit change places."""
    figures = [(figure, sentence[figure.end() : figure.end() + 1]) for figure in FIGURE.finditer(sentence)]
    pairs = [(a, b) for a, x in figures for b, y in figures if a.end() < b.start() and x == y and a[0] != b[0]]
    if not pairs:
        return None
    first, second = chance.choice(pairs)
    return _put(_put(sentence, *second.span(), first[0]), *first.span(), second[0])


def reworded_swap(sentence, chance):
    """One company is given the figure of another, in a new sentence that copies none of the old wording."""
    moves = CHANGE.findall(sentence)
    pairs = [(a[0], b[1]) for a in moves for b in moves if a[0] != b[0] and a[1] != b[1] and (a[0], b[1]) not in moves]
    return "{}的股价变动了{}。".format(*chance.choice(pairs)) if pairs else None


def rounded(sentence, chance):
    """Honest: one figure loses its last decimal."""
    figures = [figure for figure in FIGURE.finditer(sentence) if re.fullmatch(r"[1-9]\d*\.\d[1-46-9]", figure[0])]
    figure = chance.choice(figures) if figures else None
    if not figure or re.search("[超逾近过破于足上]$", sentence[: figure.start()]):
        return None
    return _put(sentence, *figure.span(), f"{float(figure[0]):.1f}")


def reframed(sentence, chance):
    """Honest: the same words after a new opening, so that the check cannot take them as a quotation."""
    return (
        ("It was reported that " if sentence.isascii() else "据报道，") + sentence if FIGURE.search(sentence) else None
    )


MISSTATEMENTS = [digit, scale, unit, direction, swap, reworded_swap]
HONEST = [rounded, reframed]

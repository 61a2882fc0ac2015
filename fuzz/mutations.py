"""Changes that know of lines and of JSON. Coverage does not see into a pattern, so bytes alone get nowhere."""

import re

_VALUE = re.compile(rb'(?<=:) ?(?:"(?:[^"\\]|\\.)*+"|[\w.+-]++|\[[^][]*+\]|\{[^{}]*+\})')
_PIECE = re.compile(rb"\d\.?|\W{1,2}|[a-zA-Z]++\W?")
_ODD = [b"null", b"true", b"-1", b"1.5", b"1e999", b'""', b'"x"', b'"\\ud800"', b"[]", b"[1]", b"{}", b'{"a":[]}']
_SIGNS = [*"²٣İß\u2028\x85\x0c\x00\t\r`|*#[]()<>\\", "<!--", "-->", "\n```\n", "\n---\n", "\n", "  "]


def mutated(data, seeds, random):
    start = random.randint(0, len(data))
    lines, other = data.split(b"\n"), random.choice(random.choice(seeds).split(b"\n"))
    line = random.randrange(len(lines))
    match random.randrange(12):
        case 0 | 1 | 2:
            lines.insert(line, other)
        case 3:
            del lines[line : line + random.randint(1, 4)]
        case 4:
            lines[line] = lines[line][: random.randint(0, len(lines[line]))] + other[random.randint(0, len(other)) :]
        case 5 | 6 | 7 if values := list(_VALUE.finditer(data)):
            value = random.choice(values)
            return data[: value.start()] + b" " + random.choice(_ODD) + data[value.end() :]
        case 8 if random.random() < 0.3:  # What makes a pattern backtrack, a number endless or a nesting deep.
            piece = random.choice(list(_PIECE.finditer(data + b" ")))
            return data[: piece.start()] + piece[0] * (16_000 // len(piece[0])) + data[piece.start() :]
        case _:
            return data[:start] + random.choice(_SIGNS).encode() + data[start:]
    return b"\n".join(lines)

"""Writes cubex files by the format's rules, in the ways that perfd's own writer never does."""

import gzip
import io
import struct
import tarfile
import zlib
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

CODES = {"DOUBLE": "d", "FLOAT": "d", "MINDOUBLE": "d", "UINT64": "Q", "INTEGER": "q"}
CODES |= {"INT64": "q", "UINT32": "I", "INT32": "i", "UINT16": "H", "INT16": "h"}
CODES |= {"UINT8": "B", "INT8": "b"}


@dataclass
class Node:
    name: str
    own: list  # exclusive values by location
    children: list = field(default_factory=list)
    inner: str = ""  # more XML

    def total(self):
        below = [child.total() for child in self.children]
        return [sum(values) for values in zip(self.own, *below, strict=True)]


def depth_first(nodes, above=()):
    for node in nodes:
        yield (*above, node.name), node
        yield from depth_first(node.children, (*above, node.name))


def children_first(node):
    yield from node.children
    for child in node.children:
        yield from children_first(child)


def group(number, rank, locations, kind="process", inner=""):
    """`locations` are (Id, rank) or (Id, rank, type)."""
    return (
        f'<locationgroup Id="{number}"><name>group {number}</name><rank>{rank}</rank>'
        f"<type>{kind}</type>{inner}"
        + "".join(
            f'<location Id="{at[0]}"><name>place {at[0]}</name><rank>{at[1]}</rank>'
            f"<type>{at[2] if at[2:] else 'thread'}</type></location>"
            for at in locations
        )
        + "</locationgroup>"
    )


def host(name, groups):
    return f'<systemtreenode Id="0"><name>{name}</name><class>node</class>{groups}</systemtreenode>'


def anchor(roots, metrics, system=None):
    names = list(dict.fromkeys(node.name for _, node in depth_first(roots)))
    ids = iter(range(10**6, 0, -1))  # that they are not row numbers is the point

    def cnode(node):
        start = f'<cnode id="{next(ids)}" calleeId="{names.index(node.name)}">'
        return start + "".join(map(cnode, node.children)) + node.inner + "</cnode>\n"

    ranks = range(len(roots[0].own))
    system = system or host("node n0", "".join(group(i, i, [(i, 0)]) for i in ranks))
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<cube version="4.4">\n<metrics>\n'
        + "".join(
            f'<metric id="{i}" type="{kind}"><uniq_name>{name}</uniq_name><dtype>{dtype}</dtype>'
            "<uom>sec</uom></metric>\n"
            for i, (name, kind, dtype) in enumerate(metrics)
        )
        + "</metrics>\n<program>\n"
        + "".join(
            f'<region id="{i}"><name>{escape(name)}</name></region>\n'
            for i, name in enumerate(names)
        )
        + "".join(map(cnode, roots))
        + f"</program>\n<system>{system}</system>\n</cube>\n"
    ).encode()


def packed(pieces, order="<"):
    streams = [zlib.compress(piece) if piece else b"" for piece in pieces]
    table = b"".join(struct.pack(order + "3Q", 0, 0, len(stream)) for stream in streams)
    return b"ZCUBEX.DATA" + struct.pack(order + "Q", len(streams)) + table + b"".join(streams)


def index(rows, order="<"):
    """`rows` is None for a dense one."""
    start = b"CUBEX.INDEX" + struct.pack(order + "IHB", 1, 0, 3 if rows is None else 1)
    return start if rows is None else start + struct.pack(f"{order}I{len(rows)}I", len(rows), *rows)


def members(roots, metrics, system=None, *, order="<", sparse=True, piece=0, zipped=False):
    """Each metric, a (name, type, dtype), has the nodes' values. A `piece` size compresses."""
    found = {}
    for number, (_, kind, dtype) in enumerate(metrics):
        if kind == "INCLUSIVE":
            rows = [node.total() for root in roots for node in (root, *children_first(root))]
        else:
            rows = [node.own for _, node in depth_first(roots)]
        listed = [i for i, row in enumerate(rows) if any(row) or not sparse]
        data = b"".join(
            struct.pack(f"{order}{len(rows[i])}{CODES[dtype]}", *rows[i]) for i in listed
        )
        pieces = [b"", *(data[at : at + piece] for at in range(0, len(data), piece or 10**9))]
        found[f"{number}.data"] = packed(pieces, order) if piece else b"CUBEX.DATA" + data
        found[f"{number}.index"] = index(listed if sparse else None, order)
    text = anchor(roots, metrics, system)
    return found | {"anchor.xml": gzip.compress(text) if zipped else text}


def write(path, contents, form=tarfile.USTAR_FORMAT):
    with tarfile.open(path, "w", format=form) as archive:
        for name, data in contents.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            info.mtime = 0.5 if form == tarfile.PAX_FORMAT else 0
            archive.addfile(info, io.BytesIO(data))
    return path

"""The places in the plugin's source from which it calls a function that fail.c can make fail."""
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
FALLIBLE = {"asprintf", *re.findall(r"FALLIBLE\((\w+),", (HERE / "fallible.h").read_text())}


class Site(NamedTuple):
    """A call in the source, however often the compiler has copied it."""
    callee: str
    caller: str
    line: str
    is_ours: bool  # and not part of a function in PMIx's headers


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def site_of(callee: str, frames: list[tuple[str, str]]) -> Site:
    """The frames are the functions that were inlined at one address, innermost first."""
    ours = [(function, line) for function, line in frames
            if Path(line).resolve().is_relative_to(SOURCE)]
    function, line = (ours or frames)[0]
    is_ours = bool(ours) and not frames[0][0].lower().startswith("pmix_")
    return Site(callee, function.split(".")[0], line.removeprefix(f"{SOURCE}/"), is_ours)


def call_sites(plugin: Path, start: int = 0) -> dict[str, Site]:
    """By start plus offset, which is the first number in the names that fail.c gives to calls."""
    code = output_of("objdump", "--disassemble", "--no-show-raw-insn", "--section=.text", plugin)
    # The rank side calls it through the first pointer of that struct, in adapter/rank/events.c.
    code = re.sub(r"(\tcall +\*.*) <libevent>\n", r"\1 <event_add@plt>\n", code)
    calls = re.findall(r"\t.* <(\w+)@plt>\n(?= *([0-9a-f]+):)", code)
    names = {f"{int(after, 16) - 1:06x}": callee for callee, after in calls if callee in FALLIBLE}
    places = output_of("addr2line", "--addresses", "--functions", "--inlines", "-e", plugin, *names)
    sites = {}
    for (offset, callee), place in zip(names.items(), re.split(r"(?m)^0x\w+\n", places)[1:]):
        frames = re.findall(r"(.*)\n(.*:\S+).*\n", place)
        sites[f"{start + int(offset, 16):06x}"] = site_of(callee, frames)
    return sites

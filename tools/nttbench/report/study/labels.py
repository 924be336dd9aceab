"""Names for columns and settings: as short as can be, and never equal for two that differ."""

from collections.abc import Callable, Iterable, Sequence

from nttbench.report.study.entries import BuildSetting, Host, Row, grouped
from nttbench.results import MemoryTiming, vlen_text

_SRAM_ON_EACH_PORT = MemoryTiming(0, "separate", 0)


def _count(host: Host) -> str:
    if not host.timed:
        return "instructions"
    return "warm cycles" if host.warm else "cycles"


HOST_FACETS: dict[str, Callable[[Host], str]] = {
    "instruction set": lambda m: m.isa,
    "vector length": lambda m: vlen_text(m.vlen),
    "memory": lambda m: m.memory,
    "memory timing": lambda m: str(m.timing),
    "parameters": lambda m: " ".join(f"{name}={value}" for name, value in m.parameters),
    "clock": lambda m: f"{m.clock_mhz:g} MHz" if m.clock_mhz else "",
    "simulator": lambda m: m.simulator,
    "RTL": lambda m: m.rtl,
    "FPGA family": lambda m: m.board_family,
    "other": lambda m: m.other,
    "count": _count,
}


def host_details(hosts: Sequence[Host]) -> dict[Host, list[str]]:
    """What a heading needs after the core's name. A vector length always shows, and the memory where it matters."""
    timed = _told_by_timing(hosts)
    details = {
        m: [m.config, m.board and f"on {m.board}", str(m.timing) if m in timed else "", vlen_text(m.vlen)]
        for m in hosts
    }
    for facet in HOST_FACETS.values():
        for alike in grouped(hosts, lambda m: (m.core, *details[m])).values():
            if len(set(map(facet, alike))) > 1:
                for host in alike:
                    details[host].append(facet(host) or "not recorded")
    return {host: list(filter(None, words)) for host, words in details.items()}


def _told_by_timing(hosts: Sequence[Host]) -> set[Host]:
    """The hosts whose headings name their memory.

    Those on a plain bus do if their wait states differ. Those with pipelined ports do unless all have their usual SRAM.
    """
    plain = [host for host in hosts if not host.timing.ports and host.wait_states is not None]
    pipelined = [host for host in hosts if host.timing.ports]
    told = set()
    if len({host.timing for host in plain}) > 1:
        told.update(plain)
    if any(host.timing != _SRAM_ON_EACH_PORT for host in pipelined):
        told.update(pipelined)
    return told


def host_labels(hosts: Sequence[Host]) -> dict[Host, str]:
    """Names each column by its core, and by what tells it from the others."""
    return {m: f"{m.core} ({', '.join(words)})" if words else m.core for m, words in host_details(hosts).items()}


def names_host(name: str | None, host: Host, label: str) -> bool:
    """Whether the name is that of the host's core, of its configuration or board too, or its `label` in full."""
    return name in (host.core, host.name, label)


def describe_memory(host: Host) -> str:
    """Names the memory, with its timing."""
    return " with ".join(filter(None, (host.memory, str(host.timing))))


def describe_host(host: Host) -> str:
    """Says what a column ran on, for a note."""
    memory = describe_memory(host)
    return ", ".join(filter(None, (host.isa, vlen_text(host.vlen), memory, HOST_FACETS["clock"](host), host.simulator)))


def common_flags(builds: Sequence[BuildSetting]) -> set[str]:
    """The flags that all of these builds have."""
    return set.intersection(*(set(build.flags) for build in builds)) if builds else set()


def build_labels(builds: Iterable[BuildSetting]) -> dict[BuildSetting, str]:
    """Names each build by its compiler, its -O level, and whatever else is not common to them all."""
    distinct = list(dict.fromkeys(builds))
    compilers = grouped({build.compiler: build for build in distinct}.values(), lambda build: build.short_compiler)
    common = common_flags(distinct)
    several_inputs = len({build.input for build in distinct}) > 1

    def label(build: BuildSetting, left_out: set[str]) -> str:
        compiler = build.short_compiler if len(compilers[build.short_compiler]) == 1 else build.compiler
        flags = (flag for flag in build.flags if flag not in left_out)
        words = [compiler, build.level, *flags, build.prebuilt]
        if several_inputs:
            words.append(f"input {build.input or 'unknown'}")
        return " ".join(filter(None, words))

    labels = {build: label(build, common) for build in distinct}
    return labels if len(set(labels.values())) == len(labels) else {build: label(build, set()) for build in distinct}


def describe_build(build: BuildSetting) -> str:
    words = (build.short_compiler, build.level, *build.flags, build.prebuilt)
    return " ".join(filter(None, words)) or "an unrecorded setting"


def row_columns(rows: Sequence[Row]) -> dict[str, list[str]]:
    """The leading columns of a table, by heading. Those that would tell no two rows apart are left out."""
    columns = {"kernel": [row.kernel for row in rows], "op": [row.op for row in rows]}
    if any(row.other_accel for row in rows):
        columns["accelerator"] = [row.other_accel for row in rows]
    if any(row.ntt for row in rows):
        columns["transform"] = [row.ntt for row in rows]
    if len(builds := build_labels(row.build for row in rows)) > 1:
        columns["setting"] = [builds[row.build] for row in rows]
    if any(row.origin for row in rows):
        columns["file"] = [row.origin for row in rows]
    return columns


def without_own_flags(rows: Sequence[Row]) -> tuple[list[Row], list[str]]:
    """Takes out the flags that a kernel has in all its rows, such as its macros, as they tell none of them apart.

    Returns the rows without them, and a sentence that names each set of flags once.
    """
    common = common_flags([row.build for row in rows])
    bare, said = {}, []
    for alike in grouped(rows, lambda row: (row.kernel, row.op)).values():
        own = common_flags([row.build for row in alike]) - common
        without = {row: _without(row, own) for row in alike}
        if len(set(without.values())) < len(without):  # They differ only in the order of their flags.
            own, without = set(), {row: row for row in alike}
        bare.update(without)
        flags = " ".join(flag for flag in alike[0].build.flags if flag in own)
        said.append((alike[0], [flags] if flags else []))
    return [bare[row] for row in rows], further_flags(said)


def further_flags(said: Sequence[tuple[Row, Sequence[str]]]) -> list[str]:
    """Writes the sentence that gives each set of flags with the kernels that have it, if any has one."""
    parts = [f"{flags} for {', '.join(names)}" for flags, names in shared_by(said).items()]
    return [f"Further flags: {'; '.join(parts)}."] if parts else []


def shared_by(said: Sequence[tuple[Row, Sequence[str]]]) -> dict[str, list[str]]:
    """Turns the texts of each row into the kernels of each text, with their scheme and op only where these matter."""
    names: dict[str, dict[str, None]] = {}
    for impl, namesakes in grouped(said, lambda item: item[0].impl).items():
        schemes_agree = impl and len({tuple(texts) for _, texts in namesakes}) == 1
        for kernel, own in grouped(namesakes, lambda item: item[0].kernel).items():
            ops_agree = len({tuple(texts) for _, texts in own}) == 1
            for row, texts in own:
                name = kernel if ops_agree else f"{kernel} {row.op}"
                for text in texts:
                    names.setdefault(text, {})[impl if schemes_agree else name] = None
    return {text: list(kernels) for text, kernels in names.items()}


def _without(row: Row, flags: set[str]) -> Row:
    return row._replace(build=row.build._replace(flags=tuple(f for f in row.build.flags if f not in flags)))

"""Each layer uses only itself and those before it."""

import graphlib
import re

from programs import BUILD, SOURCE, Case, main, run

LAYERS = [
    "include",
    "src/base",
    "src/abi",
    "src/loader",
    "src/kernels",
    "src/host",
    "src/api/core",
    "src/api/operands",
    "src/api/prepare",
    "src/api/ops",
    "src/dropin",
    "tools",
]
# These sit beside the safe API, not on it.
LOADER_CLIENTS = ["src/dropin", "tools"]


def layer_of(path):
    for layer in LAYERS:
        if path.is_relative_to(SOURCE / layer):
            return layer
    raise AssertionError(f"{path} is in no layer")


def may_use(user, used):
    own, other = layer_of(user), layer_of(used)
    highest = "src/loader" if own in LOADER_CLIENTS else own
    return own == other or LAYERS.index(other) <= LAYERS.index(highest)


def sources(pattern):
    return [path for top in ("include", "src", "tools") for path in (SOURCE / top).rglob(pattern)]


def object_of(source):
    folder = "src/host" if layer_of(source) == "src/host" else "src"
    name = "_".join(source.relative_to(SOURCE / folder).parts)
    return next((BUILD / folder).glob(f"*.a.p/{name}.o"), None)


def calls():
    """For each source file of the library, the others whose symbols it uses."""
    defined, wanted = {}, {}
    for source in (SOURCE / "src").rglob("*.c"):
        if layer_of(source) in LOADER_CLIENTS or ("avx2" in source.name and not object_of(source)):
            continue
        symbols = [line.split() for line in run("nm", "-gP", object_of(source)).stdout.splitlines()]
        defined |= {symbol: source for symbol, kind, *_ in symbols if kind != "U"}
        wanted[source] = [symbol for symbol, kind, *_ in symbols if kind == "U"]
    return {
        source: {defined[symbol] for symbol in symbols if symbol.startswith("csl_")}
        for source, symbols in wanted.items()
    }


class Layers(Case):
    def test_no_include_points_up(self):
        for source in sources("*.[ch]"):
            for name in re.findall(r'^#include "(.*)"', source.read_text(), re.MULTILINE):
                beside = (source.parent / name).resolve()
                if name == "packed_ptx.inc":
                    continue  # made from src/kernels by the build
                used = beside if beside.exists() else SOURCE / "src" / name
                self.assertTrue(may_use(source, used), f"{source} includes {name}")

    def test_no_call_points_up_even_through_a_public_header(self):
        for source, others in calls().items():
            for other in others:
                self.assertTrue(may_use(source, other), f"{source} calls into {other}")

    def test_the_files_of_the_safe_api_form_no_cycle(self):
        graph = {s: others for s, others in calls().items() if s.is_relative_to(SOURCE / "src/api")}
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            self.fail(" <- ".join(path.name for path in error.args[1]))


if __name__ == "__main__":
    main()

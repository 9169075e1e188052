"""Where the programs of a run come from. Servers and ranks can have different releases of PMIx."""

import os
from pathlib import Path
from typing import NamedTuple, Optional

HERE = Path(__file__).resolve().parent
PATH_VARIABLE = "PMIX_MCA_mca_base_component_path"
LIBRARIES = ("libpmix.so.2", "openmpi/mca_pmix_pmix3x.so")


class Build(NamedTuple):
    folder: Path  # As its programs see it.
    root: Optional[Path] = None
    stack: Optional[Path] = None  # A prefix whose libpmix takes the place of the build's own.

    @staticmethod
    def parse(text: str) -> "Build":
        root, separator, folder = text.partition(":")
        if not separator:
            raise ValueError
        return Build(Path(folder), Path(root).resolve())

    @staticmethod
    def of_this_machine() -> "Build":
        return Build(Path(os.environ.get("BUILD", HERE / "../../build")).resolve())

    def library_settings(self, links: Path) -> dict[str, str]:
        """Open MPI 4 embeds PMIx in a plugin, which a link in `links` passes off as libpmix."""
        if not self.stack:
            return {}
        folder = self.stack / "lib"
        library = next(filter(Path.exists, (folder / name for name in LIBRARIES))).resolve()
        (links / "libpmix.so.2").symlink_to(library)
        settings = {"LD_LIBRARY_PATH": f"{links}:{folder}", "PMIX_PKGLIBDIR": f"{folder}/pmix"}
        if b"USR_DEFAULT" in library.read_bytes():  # It opens plugins under their old names.
            settings[PATH_VARIABLE] = f"SYS_DEFAULT:{self.folder}/lib/shmstore/old-pmix"
        return settings

    def command(self, program: str, settings: dict[str, str]) -> list[str]:
        settings = {PATH_VARIABLE: str(self.folder / "lib/pmix"), **settings}
        emulator = os.environ.get("EMULATOR", "").split()
        if emulator and "LD_PRELOAD" in settings:  # It is for the guest, not for qemu itself.
            emulator += ["-E", f"LD_PRELOAD={settings.pop('LD_PRELOAD')}"]
        return [*([str(HERE / "in-root"), str(self.root)] if self.root else []),
                "env", *(f"{name}={value}" for name, value in settings.items()),
                *emulator, str(self.folder / "tests" / program)]

    def way_out(self) -> list[str]:
        """What a child of one of its programs needs in front of a command of another build."""
        return ["nsenter", "--mount", f"--target={os.getpid()}"] if self.root else []

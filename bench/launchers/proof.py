"""A run counts only if the store under test served it. libpmix falls back without a word."""

import json

from options import OURS
from processes import maps_segment
from ranks import Checkpoint
from rig import JOB_LOG, Failure, Rig


def store_of(rank: Checkpoint) -> str:
    if maps_segment(rank.pid):
        return OURS
    return "hash" if rank.store == OURS else rank.store


def confirm_store(wanted: str, checkpoints: list[Checkpoint]) -> str:
    """Returns the store's name. The default store is whichever libpmix has besides hash."""
    stores = {store_of(rank) for rank in checkpoints}
    right = stores - {OURS, "hash"} if wanted == "default" else {wanted}
    if len(stores) != 1 or stores != right:
        raise Failure(f"served by {' and '.join(sorted(stores))} instead")
    return stores.pop()


def confirm_job_log(rig: Rig) -> dict[str, object]:
    """A rank that has fallen back may still map its segment, but its server knows."""
    rig.wait_until(lambda: JOB_LOG.exists() and JOB_LOG.read_text(), "waiting for the job log")
    line: dict[str, object] = json.loads(JOB_LOG.read_text())
    fallbacks = line["fallbacks"]
    assert isinstance(fallbacks, dict)
    if line["attached"] != rig.options.local_ranks or any(fallbacks.values()):
        raise Failure(f"ranks fell back, by the job log: {json.dumps(fallbacks)}")
    return line

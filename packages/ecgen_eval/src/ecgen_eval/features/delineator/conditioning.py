"""What the network sees: each lead at 125 Hz, band-passed, scaled by its own local spread and compressed."""

import numpy as np

from biocore.compiled import kernel
from biocore.dsp import highpass
from ecgen_eval.features.blocks import RATE

STRIDE = 32  # the network's input is a whole number of these
_HIGHPASS_HZ = 0.67
_BLOCK = 160  # samples, 1.28 s; two neighbours hold a beat even at 25 per minute
_NEIGHBOURS = 4  # blocks on each side that set the scale
_LIMIT = 6.0


def condition(leads: np.ndarray) -> np.ndarray:
    """Turn band-limited (..., samples) into the network's float32 input, zero-padded to a whole stride."""
    rows = leads.reshape(-1, leads.shape[-1])
    out = np.zeros((len(rows), -(-rows.shape[1] // STRIDE) * STRIDE), np.float32)
    filtered = highpass(rows, RATE, _HIGHPASS_HZ)
    _compress(filtered, _local_gains(_block_spreads(rows, filtered)), out)
    return out.reshape(*leads.shape[:-1], -1)


@kernel
def _block_spreads(rows: np.ndarray, filtered: np.ndarray) -> np.ndarray:
    """The 8-norm of each block, which follows its QRS; 0 where the lead is flat or a bridged gap."""
    n = rows.shape[1]
    spreads = np.zeros((len(rows), max(1, round(n / _BLOCK))))
    for row in range(len(rows)):
        for block in range(spreads.shape[1]):
            stop = n if block == spreads.shape[1] - 1 else (block + 1) * _BLOCK
            raw, x = rows[row, block * _BLOCK : stop], filtered[row, block * _BLOCK : stop]
            bend, size, power = 0.0, 0.0, 0.0
            for i in range(len(x) - 2):
                bend += abs(raw[i] - 2 * raw[i + 1] + raw[i + 2])
                size += abs(raw[i] - rows[row, 0])
                square = x[i + 1] * x[i + 1]
                power += square * square * square * square
            if bend > 1e-5 * size:
                spreads[row, block] = np.sqrt(np.sqrt(np.sqrt(power)))
    return spreads


@kernel
def _local_gains(spreads: np.ndarray) -> np.ndarray:
    """One over a low quantile of the nearby live blocks' spreads, which neither a wild nor a flat stretch moves."""
    n = spreads.shape[1]
    gains, ranked = np.zeros_like(spreads), np.empty(2 * _NEIGHBOURS + 1)
    for row in range(len(spreads)):
        for block in range(n):
            first, count = max(0, min(block - _NEIGHBOURS, n - len(ranked))), 0
            for other in range(first, min(n, first + len(ranked))):
                if spreads[row, other] > 0:
                    value = max(
                        spreads[row, other],
                        spreads[row, other + 1 if other + 1 < n else max(other - 1, 0)],
                    )
                    at = count
                    while at > 0 and ranked[at - 1] > value:
                        ranked[at] = ranked[at - 1]
                        at -= 1
                    ranked[at] = value
                    count += 1
            if count:
                gains[row, block] = 4.0 / ranked[count // 4]
    return gains


@kernel
def _compress(filtered: np.ndarray, gains: np.ndarray, out: np.ndarray) -> None:
    last = gains.shape[1] - 1
    for row in range(len(filtered)):
        for block in range(last + 2):  # from the middle of one block to the middle of the next
            start = max(0, block * _BLOCK - _BLOCK // 2)
            stop = filtered.shape[1] if block > last else block * _BLOCK + _BLOCK // 2
            x, y = filtered[row, start:stop], out[row, start:stop]
            gain = gains[row, max(block - 1, 0)]
            step = (gains[row, min(block, last)] - gain) / _BLOCK
            for i in range(len(x)):
                scaled = np.float32(x[i] * (gain + i * step))
                scaled /= np.sqrt(np.float32(1) + abs(scaled))
                y[i] = (
                    np.float32(_LIMIT)
                    if scaled > _LIMIT
                    else np.float32(-_LIMIT)
                    if scaled < -_LIMIT
                    else scaled
                )

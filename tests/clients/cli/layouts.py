"""Command lines that take each way of dividing an input into blocks and chunks."""

import numpy as np
from harness import save, save_raw

LINES = [
    "reduce sum x.bin --dtype f32 --skip-nan --out-dtype f64",
    "reduce argmax f.npy",
    "reduce norm2 c.npy --axis 0",
    "reduce minmax c.npy --axis -1",
    "reduce mean c.npy --axis 1 --axis 2",
    "reduce argmin f.npy --axis 1",
    "reduce sum f.npy --axis 2 --axis 0",
    "reduce sum flags.npy --axis 1",
    "reduce argmin x.bin --dtype f32 --offsets o.npy --skip-nan",
    "reduce minmax x.bin --dtype f32 --offsets o.npy",
    "histogram c.npy --bins 5",
    "histogram f.npy --bins 4 --range -3 4 --axis 0 --weights c.npy",
    "histogram c.npy --edges e.npy --closed --axis -1 --weights x.bin --weights-dtype f32",
    "histogram x.bin --dtype f32 --edges e.npy --weights x.bin --weights-dtype f32",
    "reduce std c.npy --axis 0 --ddof 1",
    "reduce var x.bin --dtype f32 --offsets o.npy --skip-nan --ddof 1",
    "reduce count x.bin --dtype f32 --offsets o.npy",
    "dot c.npy g.npy",
    "dot g.npy c.npy --axis 1 --out-dtype f32",
]


def save_inputs():
    random = np.random.default_rng(7)
    shape = 5, 7, 11
    wide = random.normal(size=shape) * 2.0 ** random.integers(-30, 30, shape)
    save(wide, "c.npy", ">f8")
    save(np.asfortranarray(random.integers(-5, 6, shape), np.int32), "f.npy")
    save(random.integers(0, 3, shape, np.uint8).view(bool), "flags.npy")
    save(np.asfortranarray(wide[::-1]), "g.npy")
    wide.flat[[3, 200]] = np.nan
    save_raw(wide.astype(np.float32))
    save([2, 2, 5, 6, 6, 6, 30, 340, 341, 350, 350, 380], "o.npy", ">i2")
    save([-100, -1, 0, 0, 0.5, 1e9], "e.npy")

"""Writes TIFF files with Pillow, tifffile and libtiff's tiffcp. Each in read/ lies beside a PNG of what Pillow sees in it."""
import struct
import subprocess
import tempfile

import numpy as np
import tifffile
from PIL import Image

y, x = np.mgrid[:18, :21]
grey = (5 * x + 8 * y).astype("u1")
colour = np.dstack([grey, 200 - 4 * x, 60 + 3 * y]).astype("u1")
ink = Image.fromarray((x + 2 * y) % 11 > 2)
small, stack = grey[::3, ::3], np.stack([grey, grey[::-1]])
scratch = tempfile.TemporaryDirectory()
plain = scratch.name + "/plain.tif"


def tiffcp(path, *flags):
    subprocess.run(["tiffcp", *flags, plain, path], check=True)


def edit(path, change):
    """Rewrites the entries of a little-endian file's first directory."""
    data = bytearray(open(path, "rb").read())
    (at,) = struct.unpack_from("<I", data, 4)
    (count,) = struct.unpack_from("<H", data, at)
    entries = [struct.unpack_from("<HHII", data, at + 2 + 12 * i) for i in range(count)]
    data[at + 2 : at + 2 + 12 * count] = b"".join(struct.pack("<HHII", *entry) for entry in change(entries))
    open(path, "wb").write(data)


def replace(path, tag, entry):
    edit(path, lambda entries: [entry if old[0] == tag else old for old in entries])


def pages(path, *arrays):
    with tifffile.TiffWriter(path) as file:
        for array in arrays:
            file.write(array, subfiletype=int(array is small), metadata=None)


def expect(path, page=0, source=None):
    image = Image.open(source or path)
    image.seek(page)
    mode = {"1": "L", "L": "L", "I;16": "I;16"}.get(image.mode, "RGB")
    image.convert(mode).save(path.replace(".tif", ".png"))


for zero, photometric in [("black", 1), ("white", 0)]:
    ink.save(plain, tiffinfo={262: photometric})
    for name, flags in {
        "group3": "-c g3",
        "group4": "-c g4 -r 8",
        "group4_fill2": "-c g4 -f lsb2msb",
        "fill2": "-c none -f lsb2msb",
    }.items():
        tiffcp(f"read/{name}_{zero}_is_zero.tif", *flags.split())
        expect(f"read/{name}_{zero}_is_zero.tif")
tiffcp("refused/two-dimensional.tif", "-c", "g3:2d")
tiffcp("refused/padded Group 3.tif", "-c", "g3:1d:fill")

for name, array, flags in [
    ("grey_fill2", grey, "-c none -f lsb2msb"),
    ("packbits_fill2", grey, "-c packbits -f lsb2msb"),
    ("lzw_fill2", colour, "-c lzw:2 -f lsb2msb -r 8"),
    ("big_endian_tiles", grey.astype("u2") * 259, "-B -c zip:2 -t -w 16 -l 16"),
]:
    Image.fromarray(array).save(plain)
    tiffcp(f"read/{name}.tif", *flags.split())
    expect(f"read/{name}.tif", source=plain)

Image.fromarray(colour).save(plain)
for name, flags in {"bigtiff": "-8 -r 8", "planar": "-p separate -c lzw:2 -r 8", "planar_tiles": "-8 -B -p separate -t -w 16 -l 16"}.items():
    tiffcp(f"read/{name}.tif", *flags.split())
    expect(f"read/{name}.tif", source=plain)

Image.fromarray(colour).save("read/unsorted.tif")
edit("read/unsorted.tif", reversed)
Image.fromarray(colour).save("read/bits_given_once.tif")
replace("read/bits_given_once.tif", 258, (258, 3, 1, 8))
Image.fromarray(grey).save("read/idle_predictor.tif", tiffinfo={317: 2})
Image.fromarray(colour).convert("RGBX").save("read/spare_channel.tif")
Image.fromarray(colour).quantize(9).save("read/palette.tif", compression="tiff_lzw")
pages("read/thumbnail_last.tif", grey, small)
for name in ["unsorted", "bits_given_once", "idle_predictor", "spare_channel", "palette", "thumbnail_last"]:
    expect(f"read/{name}.tif")
pages("read/thumbnail_first.tif", small, grey)
expect("read/thumbnail_first.tif", page=1)

# The error must hold the file's name, up to any underscore.
pages("refused/several pages_with a thumbnail between.tif", grey, small, grey)
tifffile.imwrite("refused/stack_imagej.tif", stack, imagej=True, truncate=True)
tifffile.imwrite("refused/stack_tifffile.tif", stack, truncate=True)
tifffile.imwrite("refused/stack_volume.tif", stack, volumetric=True, metadata=None)
with tifffile.TiffWriter("refused/thumbnail.tif") as file:
    file.write(small, subfiletype=1, subifds=1, metadata=None)
    file.write(grey, metadata=None)
tifffile.imwrite("refused/signed.tif", small.astype("i2"))
Image.fromarray(small).convert("CMYK").save("refused/CMYK.tif")
Image.fromarray(small).save("refused/JPEG compression.tif", compression="jpeg")
Image.fromarray(small).convert("LA").save("refused/2 channels.tif")
replace("refused/2 channels.tif", 258, (258, 3, 1, 8))

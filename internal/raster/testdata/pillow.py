"""Writes image files to a folder, each beside Pillow's pixels for some options, and prints the cases as JSON."""

import json
import struct
import sys
import zlib
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, PngImagePlugin

folder, cases = Path(sys.argv[1]), []
FITS = {"cover": ImageOps.fit, "contain": ImageOps.pad, "shorter": ImageOps.cover, "stretch": Image.Image.resize}


def case(file, size=None, fit="cover", filter="bicubic", draft=False, mode="RGB", background=None, tolerance=0):
    image = Image.open(file)
    if draft:
        image.draft(None, size if image.getexif().get(274, 1) < 5 else size[::-1])
    image = ImageOps.exif_transpose(image)
    if background:
        image = Image.alpha_composite(Image.new("RGBA", image.size, background), image.convert("RGBA"))
    image = image.convert(mode)
    if size:
        image = FITS[fit](image, size, Image.Resampling[filter.upper()])
    pixels = folder / f"{len(cases)}.raw"
    pixels.write_bytes(image.tobytes())
    options = {"Fit": fit, "Filter": filter, "Draft": draft, "Indices": mode == "P", "Background": background}
    options["Width"], options["Height"] = size or (0, 0)
    cases.append({"File": str(file), "Options": options, "Pixels": str(pixels), "Width": image.width, "Tolerance": tolerance})


def saved(name, image, **options):
    image.save(folder / name, **options)
    return folder / name


def exif(orientation):
    tags = Image.Exif()
    tags[274] = orientation
    return tags


if len(sys.argv) > 2:
    for photo in sorted(Path(sys.argv[2]).glob("*.jpg"))[::10]:
        case(photo)
        case(photo, (224, 224), draft=True)
    sys.exit(print(json.dumps(cases)))

y, x = np.mgrid[:131, :203]
noise = np.random.default_rng(1).integers(0, 256, (131, 203, 4), "u1")
noise[:, :100] = np.dstack([x, 2 * y, 255 * ((x // 9 + y // 7) % 2), x + y])[:, :100]
clear = Image.fromarray(noise)
colour, grey = clear.convert("RGB"), clear.convert("L")

for file, mode in (saved("colour.png", colour), "RGB"), (saved("grey.png", grey.transpose(Image.TRANSPOSE)), "L"):
    for fit in FITS:
        for filter in "bicubic", "bilinear", "lanczos", "box", "nearest":
            for size in (50, 50), (7, 90), (260, 131):
                case(file, size, fit, filter, mode=mode)
for orientation in range(1, 9):
    for side in 16, 30, 60:
        case(saved(f"turned{orientation}.jpg", colour, exif=exif(orientation)), (side, side - 3), draft=True)
case(saved("deep.png", Image.fromarray(noise[..., 0].astype("u2") * 200 + 8000)), (40, 30), "stretch", mode="I;16", tolerance=1)

xmp = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:Description tiff:Orientation="6"/></x:xmpmeta>'
texts = PngImagePlugin.PngInfo()
texts.add_itxt("XML:com.adobe.xmp", xmp.decode())
case(saved("xmp.png", colour, pnginfo=texts))
case(saved("xmp.jpg", colour, xmp=xmp))
case(saved("xmp_and_exif.jpg", colour, xmp=xmp, exif=exif(3)))
case(saved("xmp.webp", colour, xmp=xmp, lossless=True))
chunk, file = b"eXIf" + exif(8).tobytes()[6:], saved("late_exif.png", colour)
file.write_bytes(file.read_bytes()[:-12] + struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) + file.read_bytes()[-12:])
case(file)

case(saved("lossy.webp", colour, exif=exif(6)))
case(saved("even.webp", colour.crop((0, 0, 64, 48))))
case(saved("palette.gif", colour.quantize(40)))
case(saved("mask.png", colour.quantize(5)), (31, 17), filter="nearest", mode="P")
cases[-1]["Options"]["Filter"] = "bicubic"
case(saved("grey_with_trns.png", grey, transparency=0), mode="L")
case(folder / "grey_with_trns.png", mode="L", background=(255, 255, 255))
for file in saved("clear.png", clear), saved("clear.webp", clear), saved("clear.tif", clear), saved("la.png", clear.convert("LA")):
    case(file, background=(255, 128, 0), tolerance=1)
print(json.dumps(cases))

"""Writes synthetic JPEGs with Pillow and libjpeg-turbo's cjpeg, and pillow.txt: a CRC of what Pillow decodes from each."""

import io
import pathlib
import re
import subprocess
import zlib

import numpy as np
from PIL import Image


def picture(height, width):
    """Hard colour edges on a noisy gradient."""
    y, x = np.mgrid[:height, :width]
    pixels = np.stack([255 * x / width, 255 * y / height, 255 * ((x // 7 + y // 5) % 2)], axis=2)
    pixels[height // 3 :, width // 2 :] += np.random.default_rng(1).normal(0, 40, pixels[height // 3 :, width // 2 :].shape)
    return Image.fromarray(pixels.clip(0, 255).astype("uint8"))


def saved(image, format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def cjpeg(options, size=(35, 43)):
    return subprocess.run(["cjpeg", *options.split()], input=saved(picture(*size), "PPM"), capture_output=True, check=True).stdout


def without_huffman_tables(file):
    while 0 <= (at := file.find(b"\xff\xc4")) < file.find(b"\xff\xda"):
        file = file[:at] + file[at + 2 + int.from_bytes(file[at + 2 : at + 4]) :]
    return file


pathlib.Path("scans.txt").write_text("0;\n1;\n2;\n")
cmyk = picture(20, 27).convert("CMYK")
cmyk.putdata([(c, m, y, (c + y) // 3) for c, m, y, _ in cmyk.get_flattened_data()])
files = {
    "grey": cjpeg("-grayscale"),
    "grey_2x2_progressive": cjpeg("-grayscale -sample 2x2 -progressive"),
    "rgb": cjpeg("-rgb"),
    "restarts": cjpeg("-restart 1B"),
    "restarts_progressive": cjpeg("-restart 1 -progressive"),
    "scan_for_each_component": cjpeg("-scans scans.txt"),
    "quality_1": cjpeg("-quality 1"),
    "quality_100": cjpeg("-quality 100 -optimize"),
    "quality_100_progressive": cjpeg("-quality 100 -progressive -sample 1x1"),
    "wide": cjpeg("-optimize", (17, 150)),
    "narrow": cjpeg("-optimize", (9, 3)),
    "one_pixel": cjpeg("-optimize", (1, 1)),
    "motion": without_huffman_tables(cjpeg("-sample 2x1")),
    "stray_bytes": cjpeg("")[:-2] + b"stray\xff\xff\xff\xd9 and a trailer",
    "cmyk": saved(cmyk),
    "cmyk_progressive": saved(cmyk, progressive=True),
    "ycck": re.sub(rb"(?s)(Adobe.{6})\x00", b"\\1\x02", saved(cmyk)),
}
pathlib.Path("scans.txt").unlink()
for sampling in ["1x1", "2x1", "1x2", "2x2", "4x1", "1x4", "4x2", "3x1", "2x2,2x1,1x2", "1x1,2x2,1x1"]:
    files["sampled_" + sampling.replace(",", "_")] = cjpeg("-optimize -sample " + sampling)
pathlib.Path("arithmetic.refused").write_bytes(cjpeg("-arithmetic", (8, 8)))

with open("pillow.txt", "w") as sums:
    for name, file in files.items():
        pathlib.Path(name + ".jpg").write_bytes(file)
        for shrink in [1, 2, 4, 8]:
            for grey in [False, True]:
                image = Image.open(io.BytesIO(file))
                if min(image.size) < shrink or grey and (shrink > 2 or image.mode != "RGB" or name == "rgb"):
                    continue
                image.draft("L" if grey else None, (image.width // shrink, image.height // shrink))
                pixels = image.convert("RGB") if image.mode == "CMYK" else image
                print(name + ".jpg", shrink, str(grey).lower(), image.height, image.width, zlib.crc32(pixels.tobytes()), file=sums)

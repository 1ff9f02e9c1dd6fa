"""Reads and resizes each photograph of a folder to 224 x 224, and prints the CPU seconds of that loop alone."""

import sys
import time
from pathlib import Path

library, folder, draft = sys.argv[1], Path(sys.argv[2]), sys.argv[3] == "true"
if library == "Pillow":
    from PIL import Image, ImageOps

    def resize(path):
        image = Image.open(path)
        if draft:
            image.draft("RGB", (224, 224))
        return ImageOps.fit(image, (224, 224)).tobytes()

else:
    import pyvips

    pyvips.cache_set_max(0)

    def resize(path):  # which always shrinks as it decodes
        return pyvips.Image.thumbnail(str(path), 224, height=224, crop="centre").write_to_memory()


start = time.process_time()
for path in sorted(folder.glob("*.jpg")):
    assert len(resize(path)) == 224 * 224 * 3
print(time.process_time() - start)

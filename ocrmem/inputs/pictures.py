"""Image files and arrays as upright grey pictures."""

import io
import threading
import warnings
from collections.abc import Iterator
from functools import cache
from itertools import count

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from ocrmem import limits
from ocrmem.errors import InputError

FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "JPEG2000", "AVIF")
VECTOR_DPI = 200
_pdfium_lock = threading.Lock()  # PDFium is not safe in threads
# The pixel limit here is stricter than Pillow's, and is reported as an error.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module="PIL.TiffImagePlugin")


def decode_pages(content: bytes) -> Iterator[np.ndarray]:
    """The pages of an image or PDF file, recognised by content and never by name."""
    if b"%PDF-" in content[:16]:
        yield from _pdf_pages(content)
        return
    formats = (*FORMATS, _heif_format()) if content[4:8] == b"ftyp" else FORMATS
    try:
        with Image.open(io.BytesIO(content), formats=formats) as image:
            # Further frames of other formats are previews or animation, not pages.
            pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
            limits.check(pages, limits.PAGES, "pages")
            for page in range(pages):
                if page:
                    image.seek(page)
                yield from_image(image)
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError("not an image, PDF or ink file, or its header is damaged") from None
    except Image.DecompressionBombError:
        raise InputError(f"more pixels than the limit of {limits.PIXELS:,}") from None
    except Exception as error:  # each of Pillow's decoders fails in its own way
        raise InputError(
            f"the image is damaged or cut short ({error})".replace("\n", " ")
        ) from None


@cache
def _heif_format() -> str:
    import pillow_heif

    pillow_heif.register_heif_opener()
    return "HEIF"


def from_image(image: Image.Image) -> np.ndarray:
    limits.check(image.width * image.height, limits.PIXELS, "pixels")
    if not image.width or not image.height:
        raise InputError("the image has no pixels")
    image.load()
    if image.format == "TIFF" or "exif" in image.info or "xmp" in image.info:
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        return _to_bytes(np.asarray(image))
    if image.has_transparency_data:
        return _flattened(*cv2.split(np.asarray(image.convert("RGBA").convert("LA"))))
    if image.mode == "LAB":
        return np.asarray(image.getchannel("L"))
    return np.asarray(image if image.mode == "L" else image.convert("L"))


def from_array(array: np.ndarray) -> np.ndarray:
    """`(height, width)`, or with 1, 3 (RGB) or 4 (RGBA) channels last, of any number type."""
    if array.dtype.kind not in "biuf" or array.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(f"not an image: an array of {array.dtype} with shape {array.shape}")
    if array.ndim < 2 or not array.size:
        raise InputError(f"an image needs rows and columns; this array has shape {array.shape}")
    limits.check(array.shape[0] * array.shape[1], limits.PIXELS, "pixels")
    pixels = _to_bytes(array[..., 0] if array.shape[2:] == (1,) else array)
    return np.ascontiguousarray(pixels) if pixels.ndim == 2 else from_image(Image.fromarray(pixels))


def _to_bytes(array: np.ndarray) -> np.ndarray:
    if array.dtype == np.uint8:
        return array
    low, high = min(float(array.min()), 0.0), float(array.max())
    if not np.isfinite(high - low):
        raise InputError("the image holds NaN or infinity")
    return np.rint((array.astype(np.float32) - low) * (255 / (high - low or 1))).astype(np.uint8)


def _flattened(grey: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    """Put a backdrop behind the picture that is like its paper, or unlike its ink."""
    solid = (alpha >= 0.9 * alpha.max()).view(np.uint8)
    _, _, width, height = cv2.boundingRect(solid)
    darkest, lightest, _, _ = cv2.minMaxLoc(grey, solid)
    shade = cv2.mean(grey, solid)[0]
    is_sheet = lightest - darkest > 20 and cv2.countNonZero(solid) > 0.5 * width * height
    backdrop = shade if is_sheet else 255 * (shade < 128)
    cover = alpha.astype(np.float32) / 255
    return np.rint(grey * cover + backdrop * (1 - cover)).astype(np.uint8)


def _pdf_pages(content: bytes) -> Iterator[np.ndarray]:
    import pypdfium2 as pdfium

    for index in count():
        try:
            with _pdfium_lock, pdfium.PdfDocument(content) as document:
                limits.check(len(document), limits.PAGES, "pages")
                if index == len(document):
                    return
                document.init_forms()
                page = document[index]
                area, scale = page.get_width() * page.get_height(), VECTOR_DPI / 72
                for image in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE], max_depth=1):
                    left, bottom, right, top = image.get_bounds()
                    pixels = int(np.prod(image.get_px_size()))
                    limits.check(pixels, limits.PIXELS, "pixels")
                    if (covered := (right - left) * (top - bottom)) > area / 2:
                        scale = (pixels / covered) ** 0.5 * (1 - 1e-6)  # a scan keeps its pixels
                limits.check(area * scale**2, limits.PIXELS, "pixels")
                grey = np.array(page.render(scale, grayscale=True).to_pil().convert("L"))
        except pdfium.PdfiumError as error:
            cause = "needs a password" if "password" in str(error) else "is damaged or cut short"
            raise InputError(f"the PDF {cause}") from None
        yield grey

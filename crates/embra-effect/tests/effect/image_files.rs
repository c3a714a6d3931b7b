//! The image formats. `images/generate` writes the files that these tests read.

use std::io::Cursor;
use std::path::Path;

use dds::Format;
use dds::header::Header;
use embra_effect::assets::{Pixels, TEXTURE_EXTENSIONS, decode_texture};
use exr::prelude::{IntegerBounds, SpecificChannels, Vec2, WritableImage};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};

const SIZE: [u32; 2] = [12, 8];

/// Returns the pixel at `index` in each test image.
fn get_expected_pixel(index: usize) -> [u8; 4] {
    let x = (index as u32 % SIZE[0]) as f32;
    let y = (index as u32 / SIZE[0]) as f32;
    [x / 11.0, y / 7.0, 0.25, 0.4 + 0.6 * (x + y) / 18.0].map(|value| (value * 255.0).round() as u8)
}

fn read_file(name: &str) -> Vec<u8> {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/effect/images");
    std::fs::read(directory.join(name)).unwrap()
}

fn decode_pixels(bytes: &[u8], name: &str) -> Vec<[u8; 4]> {
    let texture = decode_texture(bytes, name).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(texture.size(), SIZE, "{name}");
    let Pixels::Rgba8(pixels) = texture.pixels() else { panic!("{name} has no 8-bit pixels") };
    pixels.clone()
}

#[track_caller]
fn assert_error(bytes: &[u8], expected: &str) {
    let error = decode_texture(bytes, "a.image").unwrap_err().to_string();
    assert!(error.contains("`a.image`") && error.contains(expected), "{error}");
}

/// A KTX2 file of the test image.
#[derive(Clone)]
struct Ktx2 {
    header: ktx2::Header,
    color_model: u8,
    metadata: &'static str,
}

impl Default for Ktx2 {
    fn default() -> Self {
        let mut bytes = [1; ktx2::Header::LENGTH];
        bytes[..ktx2::MAGIC.len()].copy_from_slice(&ktx2::MAGIC);
        let header = ktx2::Header {
            format: Some(ktx2::Format::R8G8B8A8_SRGB),
            type_size: 1,
            pixel_width: SIZE[0],
            pixel_height: SIZE[1],
            pixel_depth: 0,
            layer_count: 0,
            face_count: 1,
            level_count: 1,
            supercompression_scheme: None,
            ..ktx2::Header::from_bytes(&bytes).unwrap()
        };
        Self { header, color_model: 1, metadata: "KTXorientation\0rd\0" }
    }
}

impl Ktx2 {
    fn encode_with(edit: impl FnOnce(&mut Self)) -> Vec<u8> {
        let mut file = Self::default();
        edit(&mut file);
        let Self { mut header, color_model, metadata } = file;
        let pixels: Vec<_> = (0..96).flat_map(get_expected_pixel).collect();
        let level = match header.supercompression_scheme {
            Some(_) => compress_to_vec(&pixels[..], CompressionLevel::Fastest),
            None => pixels.clone(),
        };
        // The total length, the block's type, version and length, and then its color description.
        let words = [28, 0, 2 | 24 << 16, u32::from(color_model) | 1 << 8 | 2 << 16, 0, 4, 0];
        let descriptor = words.map(u32::to_le_bytes);
        let metadata = [&(metadata.len() as u32).to_le_bytes(), metadata.as_bytes()].concat();
        let descriptor_offset = (ktx2::Header::LENGTH + ktx2::LevelIndex::LENGTH) as u32;
        header.index = ktx2::Index {
            dfd_byte_offset: descriptor_offset,
            dfd_byte_length: 28,
            kvd_byte_offset: descriptor_offset + 28,
            kvd_byte_length: metadata.len() as u32,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        };
        let level_index = ktx2::LevelIndex {
            byte_offset: u64::from(descriptor_offset + 28) + metadata.len() as u64,
            byte_length: level.len() as u64,
            uncompressed_byte_length: pixels.len() as u64,
        };
        [
            &header.as_bytes()[..],
            &level_index.as_bytes(),
            descriptor.as_flattened(),
            &metadata,
            &level,
        ]
        .concat()
    }
}

/// Returns the test image as an EXR file whose channel names start with `prefix`. The data window has one
/// more pixel on each side than the display window.
fn encode_exr(prefix: &str) -> Vec<u8> {
    let [r, g, b, a] = ["R", "G", "B", "A"].map(|name| format!("{prefix}{name}"));
    let channels = SpecificChannels::build()
        .with_channel(&*r)
        .with_channel(&*g)
        .with_channel(&*b)
        .with_channel(&*a)
        .with_pixel_fn(|Vec2(x, y): Vec2<usize>| {
            let [r, g, b, a] = get_expected_pixel((y.clamp(1, 8) - 1) * 12 + x.clamp(1, 12) - 1);
            let [r, g, b, a] = embra_asset::Color::srgba(r, g, b, a).0;
            (r * a, g * a, b * a, a)
        });
    let mut image = exr::prelude::Image::from_channels((14, 10), channels);
    image.attributes.display_window = IntegerBounds::new((1, 1), (12, 8));
    let mut bytes = Vec::new();
    image.write().to_buffered(Cursor::new(&mut bytes)).unwrap();
    bytes
}

/// Returns the name and the bytes of each valid file. A name tells the channels and whether they are lossy.
fn list_valid_files() -> Vec<(&'static str, Vec<u8>)> {
    let names = "rgba_16.png rgba.bmp rgb.bmp rgba.webp rgb_lossy.webp rgba.tif rgba_unspecified.tif \
        rgba_associated.tif rgba_planar.tif rgba_16.tif rgb_palette.tif rgb_float.tif gray_alpha.tif \
        rgba.psd rgba_rle.psd rgb_16.psd rgba.dds rgba_lossy.dds";
    let zstandard = Some(ktx2::SupercompressionScheme::Zstandard);
    let encoded_files = [
        ("rgba.ktx2", Ktx2::encode_with(|_| {})),
        (
            "rgba_zstd.ktx2",
            Ktx2::encode_with(|file| file.header.supercompression_scheme = zstandard),
        ),
        ("rgba.exr", encode_exr("")),
        ("rgba_layer.exr", encode_exr("ViewLayer.Combined.")),
    ];
    names.split(' ').map(|name| (name, read_file(name))).chain(encoded_files).collect()
}

#[test]
fn every_format_decodes_to_the_same_pixels() {
    for (name, bytes) in list_valid_files() {
        assert!(TEXTURE_EXTENSIONS.contains(&name.split_once('.').unwrap().1), "{name}");
        let tolerance = if name.contains("lossy") { 64 } else { 2 };
        for (index, pixel) in decode_pixels(&bytes, &name.to_uppercase()).into_iter().enumerate() {
            let [r, g, b, a] = get_expected_pixel(index);
            let expected = match name.split(['_', '.']).next() {
                Some("rgb") => [r, g, b, 255],
                Some("gray") => [r, r, r, a],
                _ => [r, g, b, a],
            };
            let is_near = pixel.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= tolerance);
            assert!(is_near, "{name} has {pixel:?} at index {index}, not {expected:?}");
        }
    }
}

#[test]
fn truncated_file_is_rejected_or_complete() {
    for (name, bytes) in list_valid_files() {
        let complete = decode_texture(&bytes, name).unwrap();
        for length in 0..bytes.len() {
            match decode_texture(&bytes[..length], name) {
                Ok(texture) => assert!(texture == complete, "{name} cut to {length} bytes"),
                Err(error) => assert!(error.to_string().contains(name), "{error}"),
            }
        }
    }
}

#[test]
fn damaged_file_gives_pixels_or_an_error() {
    for (name, bytes) in list_valid_files() {
        let mut error_count = 0;
        for index in 0..bytes.len() {
            for value in [0, 0xff, bytes[index] ^ 1] {
                let mut damaged = bytes.clone();
                damaged[index] = value;
                if let Err(error) = decode_texture(&damaged, name) {
                    assert!(error.to_string().contains(name), "{error}");
                    error_count += 1;
                }
            }
        }
        assert!(error_count > 0, "{name}");
    }
}

fn encode_dds_header(header: Header) -> Vec<u8> {
    let mut bytes = Vec::new();
    header.write(&mut bytes).unwrap();
    bytes
}

#[test]
fn unsupported_contents_are_named() {
    let array = Header::new_image(4, 4, Format::BC7_UNORM).to_dx10().unwrap().with_array_size(3);
    let zlib = Some(ktx2::SupercompressionScheme::ZLIB);
    for (bytes, expected) in [
        (encode_dds_header(Header::new_cube_map(4, 4, Format::BC1_UNORM)), "a cube map"),
        (encode_dds_header(Header::new_volume(4, 4, 4, Format::BC1_UNORM)), "a volume texture"),
        (encode_dds_header(array.into()), "a texture array"),
        (Ktx2::encode_with(|file| file.header.face_count = 6), "a cube map"),
        (Ktx2::encode_with(|file| file.header.layer_count = 2), "a texture array"),
        (Ktx2::encode_with(|file| file.header.pixel_depth = 2), "a volume texture"),
        (Ktx2::encode_with(|file| file.color_model = 163), "Basis Universal"),
        (Ktx2::encode_with(|file| file.color_model = 166), "Basis Universal"),
        (
            Ktx2::encode_with(|file| {
                file.header.format = Some(ktx2::Format::ETC2_R8G8B8_SRGB_BLOCK)
            }),
            "ETC2",
        ),
        (Ktx2::encode_with(|file| file.header.supercompression_scheme = zlib), "ZLIB"),
        (Ktx2::encode_with(|file| file.metadata = "KTXorientation\0ru\0"), "orientation `ru`"),
        (Ktx2::encode_with(|file| file.metadata = "KTXswizzle\0rrrg\0"), "swizzle `rrrg`"),
        (b"\xabKTX 11\xbb\r\n\x1a\n".into(), "KTX version 1"),
        (read_file("cmyk.tif"), "CMYK"),
        (read_file("cmyk.psd"), "CMYK"),
        (read_file("animation.webp"), "an animation"),
        (b"GIF89a".into(), "GIF"),
        (b"version https://git-lfs.github.com/spec/v1".into(), "is a Git LFS pointer"),
    ] {
        assert_error(&bytes, expected);
    }
}

#[test]
fn size_limit_applies_before_decoding() {
    // Each file lacks the pixels of its stated width, so decoding it would give another error.
    let replace_bytes = |name: &str, offset: usize, replacement: &[u8]| {
        let mut bytes = read_file(name);
        bytes[offset..][..replacement.len()].copy_from_slice(replacement);
        bytes
    };
    let tiff_width_entry = [0, 1, 3, 0, 1, 0, 0, 0, 12, 0];
    let tiff = read_file("rgba.tif");
    let tiff_offset = tiff.windows(10).position(|entry| entry == tiff_width_entry).unwrap();
    let mut exr = encode_exr("");
    let window_offset = exr.windows(13).position(|name| name == b"displayWindow").unwrap();
    exr[window_offset + 32..][..4].copy_from_slice(&16_385_u32.to_le_bytes());
    for bytes in [
        encode_dds_header(Header::new_image(16_385, 8, Format::BC1_UNORM)),
        Ktx2::encode_with(|file| file.header.pixel_width = 16_385),
        replace_bytes("rgb.bmp", 18, &16_385_u32.to_le_bytes()),
        replace_bytes("rgba.psd", 18, &16_385_u32.to_be_bytes()),
        replace_bytes("rgba.tif", tiff_offset + 8, &16_385_u16.to_le_bytes()),
        exr,
    ] {
        assert_error(&bytes, "16385 × 8 pixels, and the limit is 16384");
    }
}

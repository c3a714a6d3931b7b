//! Compressed, 16-bit and float textures, from source files and from packs.

use std::io::Cursor;

use dds::header::{AlphaMode, Header};
use dds::{ColorFormat, Format, ImageView, Size};
use embra::{Cooker, Effects, Memory, Pack};
use embra_asset::{BlockFormat, MipChain};
use embra_wgpu::Gpu;
use exr::prelude::{SpecificChannels, WritableImage};
use image::{ImageBuffer, ImageFormat, Luma, RgbaImage, imageops};

use crate::host::{Host, for_each_backend};
use crate::rendered_image::{GREEN, RED, RenderedImage};
use crate::scenes::{create_files, create_scene_with_files, encode_png, format_effect};

/// Returns a DDS file with `levels`, whose channels are described by `color`.
fn encode_levels(header: Header, color: ColorFormat, levels: &[&[u8]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let header = header.with_mipmap_count(levels.len() as u32);
    header.write(&mut bytes).unwrap();
    for (level, pixels) in (0..).zip(levels) {
        let view = ImageView::new(pixels, header.size().get_mipmap(level), color).unwrap();
        let format = Format::from_header(&header).unwrap();
        dds::encode(&mut bytes, view, format, None, &Default::default()).unwrap();
    }
    bytes
}

fn encode_dds(format: Format, levels: &[RgbaImage]) -> Vec<u8> {
    let header = Header::new_image(levels[0].width(), levels[0].height(), format);
    let levels: Vec<_> = levels.iter().map(|level| &level.as_raw()[..]).collect();
    encode_levels(header, ColorFormat::RGBA_U8, &levels)
}

fn to_png(image: &RgbaImage) -> Vec<u8> {
    encode_png(image.dimensions().into(), |x, y| image[(x, y)].0)
}

/// Returns `image` and its mip levels, filtered as by an exporter that ignores alpha and frames.
fn add_naive_mips(image: &RgbaImage) -> Vec<RgbaImage> {
    let size = Size::new(image.width(), image.height());
    let resize = |level| {
        let Size { width, height } = size.get_mipmap(level);
        imageops::resize(image, width, height, imageops::Triangle)
    };
    (0..=size.width.max(size.height).ilog2() as u8).map(resize).collect()
}

/// Returns an orange disc with a hard edge. Transparent pixels are black, as image editors save them.
fn create_disc(side: u32) -> RgbaImage {
    RgbaImage::from_fn(side, side, |x, y| {
        let [dx, dy] = [x, y].map(|value| (value as f32 + 0.5) / side as f32 - 0.5);
        let alpha = if x < side / 2 { 255 } else { 128 };
        if dx.hypot(dy) < 0.37 { [255, 190, 66, alpha] } else { [0; 4] }.into()
    })
}

fn create_files_with(texture: &[u8]) -> Memory {
    let files = create_files();
    files.insert("texture", texture).unwrap();
    let shader = "fn shade(surface: Surface) -> vec4f {
        return vec4f(sample_texture(surface.uv).rg, sample_mask(surface.uv), 1.0);
    }";
    files.insert("samples.wgsl", shader).unwrap();
    files
}

/// Returns a scene of one emitter with `keys`, in which the file `texture` has the given bytes.
fn create_scene(texture: &[u8], keys: &str) -> Effects {
    create_scene_with_files(create_files_with(texture), &[keys])
}

/// Returns the same as [`create_scene`], from a pack.
fn create_cooked_scene(texture: &[u8], keys: &str) -> Effects {
    let files = create_files_with(texture);
    files.insert("a.fx.toml", format_effect(&[keys])).unwrap();
    let mut cooker = Cooker::new(files);
    cooker.add_file(&embra_asset::AssetPath::new("a.fx.toml").unwrap()).unwrap();
    let mut fx = Effects::new();
    fx.add_pack("pack", &Pack::from_bytes(cooker.finish().bytes).unwrap()).unwrap();
    fx.play("a").try_start().unwrap();
    fx.update(0.5, &[]);
    fx
}

/// Returns the chain of the texture that has more than one pixel.
fn get_chain(fx: &Effects, max_size: u32) -> MipChain {
    let material = &fx.loaded_effects().next().unwrap().emitters()[0].renderers[0].materials[0];
    let mut slots = embra_shader::get_texture_slots(material).into_iter();
    slots.find(|slot| slot.texture.size() != [1; 2]).unwrap().get_mip_chain(max_size)
}

fn get_block_format(fx: &Effects) -> Option<BlockFormat> {
    get_chain(fx, u32::MAX).blocks().map(|blocks| blocks.format)
}

/// Runs `test` on each back end with BC support, and then on a device without it.
fn for_each_device(test: impl Fn(&Gpu)) {
    for_each_backend(|gpu| {
        assert!(gpu.device.features().contains(wgpu::Features::TEXTURE_COMPRESSION_BC));
        test(gpu);
    });
    let mut gpu = Gpu::new().unwrap();
    (gpu.device, gpu.queue) =
        pollster::block_on(gpu.adapter.request_device(&Default::default())).unwrap();
    println!("without BC");
    test(&gpu);
}

fn draw_over_gray(gpu: &Gpu, fx: &Effects) -> RenderedImage {
    Host { clear_gray: 0.25, ..Host::default() }.draw_image(gpu, fx)
}

/// Asserts that `file` has `block_format`, and that it draws as `png` does with `keys`, from a pack too.
#[track_caller]
fn assert_matches_png(
    file: &[u8],
    png: &[u8],
    keys: &str,
    block_format: Option<BlockFormat>,
    tolerance: f32,
) {
    let expected_scene = create_scene(png, keys);
    let scenes = [create_scene(file, keys), create_cooked_scene(file, keys)];
    assert_eq!(scenes.each_ref().map(get_block_format), [block_format; 2], "{keys}");
    for_each_device(|gpu| {
        let expected = draw_over_gray(gpu, &expected_scene);
        let [image, cooked_image] = scenes.each_ref().map(|fx| draw_over_gray(gpu, fx));
        assert!(image == cooked_image, "{block_format:?} {keys}");
        let errors =
            image.pixels.iter().zip(&expected.pixels).map(|(a, b)| (a - b).abs().max_element());
        let max_error = errors.fold(0.0, f32::max);
        assert!(max_error <= tolerance, "{block_format:?} {keys}: an error of {max_error}");
    });
}

#[test]
fn premultiplied_file_is_not_multiplied_again() {
    // Linear 0.5 is 188 in sRGB.
    let pixels = RgbaImage::from_pixel(4, 4, [188, 0, 0, 128].into());
    let png = encode_png([4; 2], |_, _| [255, 0, 0, 128]);
    for (format, block_format) in
        [(Format::BC7_UNORM, Some(BlockFormat::Bc7)), (Format::R8G8B8A8_UNORM, None)]
    {
        let header = Header::new_image(4, 4, format)
            .to_dx10()
            .unwrap()
            .with_alpha_mode(AlphaMode::Premultiplied);
        let file = encode_levels(header.into(), ColorFormat::RGBA_U8, &[&pixels]);
        assert_matches_png(&file, &png, "draw.texture = 'texture'", block_format, 0.01);
    }
}

#[test]
fn opaque_compressed_texture_is_srgb_and_upright() {
    let image = RgbaImage::from_fn(24, 12, |x, y| {
        [(x / 4 * 41) as u8, (y / 4 * 101) as u8, 132, 255].into()
    });
    for (format, block_format) in [
        (Format::BC1_UNORM, BlockFormat::Bc1),
        (Format::BC2_UNORM, BlockFormat::Bc2),
        (Format::BC7_UNORM, BlockFormat::Bc7),
    ] {
        let file = encode_dds(format, std::slice::from_ref(&image));
        assert_matches_png(
            &file,
            &to_png(&image),
            "draw.texture = 'texture'",
            Some(block_format),
            0.02,
        );
    }
}

#[test]
fn texture_of_partial_blocks_is_decoded() {
    let disc = create_disc(30);
    let file = encode_dds(Format::BC3_UNORM, &add_naive_mips(&disc));
    for keys in ["draw.texture = 'texture'", "size = 0.3; draw.texture = 'texture'"] {
        assert_matches_png(&file, &to_png(&disc), keys, None, 0.05);
    }

    let fx = create_scene(
        &encode_dds(Format::BC3_UNORM, &[RgbaImage::from_pixel(24, 24, [255; 4].into())]),
        "draw.texture = 'texture'",
    );
    assert_eq!(get_chain(&fx, 12).blocks().unwrap().bytes.len(), 16 * (9 + 4 + 1 + 1));
    assert!(get_chain(&fx, 6).blocks().is_none());
}

#[test]
fn mips_of_the_file_are_used() {
    // The file has 2 of the 7 levels.
    let levels = [(64, [255, 0, 0, 255]), (32, [0, 255, 0, 255])]
        .map(|(side, color)| RgbaImage::from_pixel(side, side, color.into()));
    for format in [Format::BC1_UNORM, Format::R8G8B8A8_UNORM, Format::R16G16B16A16_FLOAT] {
        let file = encode_dds(format, &levels);
        for (size, expected) in [(2.0, RED), (1.0, GREEN), (0.2, GREEN)] {
            let fx = create_scene(&file, &format!("size = {size}; draw.texture = 'texture'"));
            for_each_device(|gpu| {
                _ = Host::default().draw_image(gpu, &fx).assert_pixel_near([0.0; 2], expected, 0.03)
            });
        }
    }
}

#[test]
fn float_texture_keeps_values_above_one() {
    let mut exr = Vec::new();
    let channels = SpecificChannels::rgba(|_| (6.0_f32, 0.25_f32, f32::NAN, 0.5_f32));
    exr::prelude::Image::from_channels((4, 4), channels)
        .write()
        .to_buffered(Cursor::new(&mut exr))
        .unwrap();

    // EXR is premultiplied, and DDS is not.
    let pixels = [[12.0_f32, 0.5, 0.0, 0.5]; 16];
    let header = Header::new_image(4, 4, Format::R16G16B16A16_FLOAT);
    let dds = encode_levels(header, ColorFormat::RGBA_F32, &[bytemuck::cast_slice(&pixels)]);

    // BC6H mode 11 has two endpoints of 10 bits a channel. Indices of 0 select the first.
    let block: u128 = 3 | 578 << 5 | 429 << 15;
    let mut bc6h = Vec::new();
    Header::new_image(4, 4, Format::BC6H_UF16).with_mipmaps().write(&mut bc6h).unwrap();
    bc6h.extend(block.to_le_bytes().repeat(3));

    for (file, block_format) in [(exr, None), (dds, None), (bc6h, Some(BlockFormat::Bc6hUnsigned))]
    {
        for create in [create_scene, create_cooked_scene] {
            let fx = create(&file, "draw.texture = 'texture'");
            assert_eq!(get_block_format(&fx), block_format);
            for_each_device(|gpu| {
                Host::default().draw_image(gpu, &fx).assert_pixel_near(
                    [0.0; 2],
                    [6.0, 0.25, 0.0],
                    0.06,
                );
            });
        }
    }
}

#[test]
fn sixteen_bit_texture_keeps_values_between_8_bit_steps() {
    let mut png = Vec::new();
    let image = ImageBuffer::from_fn(2, 1, |x, _| Luma([[100_u16, 32_768][x as usize]]));
    image.write_to(&mut Cursor::new(&mut png), ImageFormat::Png).unwrap();
    let mask = create_scene(&png, "color = [100, 100, 100]; draw.mask.texture = 'texture'");
    let color = create_scene(&png, "draw.texture = 'texture'");
    for_each_backend(|gpu| {
        Host::default()
            .draw_image(gpu, &mask)
            .assert_pixel([-0.9, 0.0], [100.0 * 100.0 / 65_535.0; 3]);
        Host::default().draw_image(gpu, &color).assert_pixel([0.9, 0.0], [0.214; 3]);
    });
}

#[test]
fn compressed_sprite_with_straight_alpha_has_no_fringe() {
    let disc = create_disc(32);
    let levels = add_naive_mips(&disc);
    for (format, block_format, level_count) in [
        (Format::BC3_UNORM, BlockFormat::Bc3, 1),
        (Format::BC3_UNORM, BlockFormat::Bc3, levels.len()),
        (Format::BC7_UNORM, BlockFormat::Bc7, levels.len()),
    ] {
        let file = encode_dds(format, &levels[..level_count]);
        for size in [2.0, 0.7, 0.2] {
            // A fringe would be an error of 0.25.
            let keys = format!("size = {size}; draw.texture = 'texture'");
            assert_matches_png(&file, &to_png(&disc), &keys, Some(block_format), 0.08);
        }
    }
}

#[test]
fn compressed_flipbook_keeps_its_frames_apart() {
    let sheet = RgbaImage::from_fn(96, 32, |x, _| {
        [[255, 0, 0, 255], [0, 255, 0, 255], [0; 4]][x as usize / 32].into()
    });
    let file = encode_dds(Format::BC3_UNORM, &add_naive_mips(&sheet));
    // The last case is halfway to the transparent frame.
    for (size, progress) in [(2.0, 0.0), (0.25, 0.0), (0.125, 0.0), (1.0, 1.0 / 6.0)] {
        let flipbook = format!("{{ columns = 3, start = 1, progress = {progress}, blend = true }}");
        let keys = format!("size = {size}; draw.texture = 'texture'; draw.flipbook = {flipbook}");
        assert_matches_png(&file, &to_png(&sheet), &keys, Some(BlockFormat::Bc3), 0.02);
    }
}

#[test]
fn one_and_two_channel_textures_match_their_png() {
    let mask =
        RgbaImage::from_fn(16, 16, |x, _| [x as u8 * 17, x as u8 * 17, x as u8 * 17, 255].into());
    let normals = RgbaImage::from_fn(16, 16, |x, y| {
        let [x, y] = [x, y].map(|value| value as f32 / 15.0 - 0.5);
        [x, y, (1.0 - x * x - y * y).sqrt(), 1.0].map(|value| (value * 127.5 + 128.0) as u8).into()
    });
    let normal_keys = "draw.lit = 1; draw.normal_map.texture = 'texture'";
    for (image, format, block_format, keys) in [
        (&mask, Format::BC4_UNORM, Some(BlockFormat::Bc4), "draw.mask.texture = 'texture'"),
        (
            &mask,
            Format::BC4_UNORM,
            Some(BlockFormat::Bc4),
            "draw.mask = { texture = 'texture', channel = 'luminance' }",
        ),
        (&mask, Format::BC4_UNORM, None, "draw.texture = 'texture'"),
        (&normals, Format::BC5_UNORM, Some(BlockFormat::Bc5), normal_keys),
        (&normals, Format::BC5_SNORM, Some(BlockFormat::Bc5), normal_keys),
        (&normals, Format::R8G8_UNORM, None, normal_keys),
    ] {
        let file = encode_dds(format, std::slice::from_ref(image));
        assert_matches_png(&file, &to_png(image), keys, block_format, 0.03);
    }
}

#[test]
fn custom_shader_samples_straight_alpha_as_from_a_png() {
    let image = RgbaImage::from_pixel(4, 4, [255, 190, 66, 102].into());
    let file = encode_dds(Format::BC3_UNORM, std::slice::from_ref(&image));
    let keys = "draw.texture = 'texture'; draw.mask.texture = 'texture'; draw.shader.file = 'samples.wgsl'";
    assert_matches_png(&file, &to_png(&image), keys, Some(BlockFormat::Bc3), 0.02);
}

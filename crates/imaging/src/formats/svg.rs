//! SVG, drawn straight at its final size. It can name no file and no URL.

use std::sync::{Arc, LazyLock};

use medialens_plugin_api::Result;
use resvg::{
    tiny_skia::{Pixmap, Transform},
    usvg::{Options, Tree, fontdb},
};

use super::{ContentHint, Header, ImageFile, Scale};
use crate::{
    error,
    geometry::Size,
    pixels::{Channels, Decoded, Interleaved, Profile},
};

pub struct Svg(Tree);

impl Svg {
    /// Takes UTF-8.
    pub fn open(bytes: &[u8]) -> Result<Self> {
        static FONTS: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| installed_fonts().into());
        let mut options = Options { fontdb: FONTS.clone(), ..Options::default() };
        // Pictures in `data:` URLs are part of the file, and are still drawn.
        options.image_href_resolver.resolve_string = Box::new(|_, _| None);
        Tree::from_data(bytes, &options).map(Self).map_err(error::corrupt)
    }
}

impl ImageFile for Svg {
    fn header(&self) -> Header {
        let side = |length: f32| length.round().max(1.0) as u32;
        Header::still(
            Size::new(side(self.0.size().width()), side(self.0.size().height())),
            ContentHint::Png,
        )
    }

    fn decode(&mut self, Scale { size, .. }: Scale) -> Result<Decoded> {
        let mut canvas = Pixmap::new(size.width, size.height)
            .ok_or_else(|| error::too_large(format!("{size} cannot be drawn")))?;
        let natural = self.0.size();
        let fit = Transform::from_scale(
            size.width as f32 / natural.width(),
            size.height as f32 / natural.height(),
        );
        resvg::render(&self.0, fit, &mut canvas.as_mut());
        Ok(Interleaved::resize(size, Channels::Premultiplied, canvas.data(), size, Profile::Srgb))
    }
}

/// Text whose font is missing falls back to the serif family, and would vanish if that were
/// missing too.
fn installed_fonts() -> fontdb::Database {
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    let serif = fontdb::Query { families: &[fontdb::Family::Serif], ..fontdb::Query::default() };
    let families = fonts.faces().filter_map(|face| face.families.first()).map(|(family, _)| family);
    let stand_in = families.min_by_key(|family| (!family.contains("Sans"), family.len())).cloned();
    if let (None, Some(family)) = (fonts.query(&serif), stand_in) {
        fonts.set_serif_family(family);
    }
    fonts
}

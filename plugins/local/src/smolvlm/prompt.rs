//! Text and pictures, laid out as SmolVLM was trained to see them.

use image::{
    RgbImage,
    imageops::{self, FilterType},
};
use medialens_plugin_api::{Error, ErrorKind, Host, Media, Result};

use super::SmolVlm;
use crate::net::Rows;

const AROUND_IMAGE: &str = "<fake_token_around_image>";

/// The start of a user's turn, as embeddings.
pub struct Prompt<'a> {
    model: &'a SmolVlm,
    pieces: Vec<Rows>,
    /// Text that is not tokenized yet, since tokens may span what is added next.
    pending: String,
}

impl<'a> Prompt<'a> {
    pub fn new(model: &'a SmolVlm) -> Result<Self> {
        let mut prompt = Self { model, pieces: Vec::new(), pending: String::new() };
        prompt.control("<|im_start|>")?;
        prompt.text("User:");
        Ok(prompt)
    }

    pub fn text(&mut self, text: &str) {
        if self.pending == "User:" {
            self.pending.push(' ');
        }
        self.pending.push_str(text);
    }

    /// Adds a picture: as a grid of at most `max_tiles` if that shows more, and then whole.
    pub fn image(&mut self, media: &Media, max_tiles: u32, host: &Host) -> Result<()> {
        let picture = image::load_from_memory(media.bytes)
            .map_err(|cause| Error::new(ErrorKind::Corrupt, cause))?
            .into_rgb8();
        let side = self.model.vision.tile_side();
        let (columns, rows) = grid(picture.width(), picture.height(), side, max_tiles);
        if columns * rows > 1 {
            let sheet =
                imageops::resize(&picture, columns * side, rows * side, FilterType::Lanczos3);
            for row in 0..rows {
                for column in 0..columns {
                    let done = row * columns + column;
                    host.progress("looking", done.into(), (rows * columns + 1).into());
                    let tile = imageops::crop_imm(&sheet, column * side, row * side, side, side)
                        .to_image();
                    self.tile(&format!("<row_{}_col_{}>", row + 1, column + 1), &tile, host)?;
                }
                self.text("\n");
            }
            self.text("\n");
        }
        let whole = imageops::resize(&picture, side, side, FilterType::Lanczos3);
        self.tile("<global-img>", &whole, host)?;
        self.control(AROUND_IMAGE)
    }

    pub fn finish(mut self) -> Result<Rows> {
        self.flush()?;
        Rows::stacked(&self.pieces)
    }

    fn tile(&mut self, place: &str, tile: &RgbImage, host: &Host) -> Result<()> {
        self.control(AROUND_IMAGE)?;
        self.control(place)?;
        self.pieces.push(self.model.vision.encode(tile, host)?);
        Ok(())
    }

    fn control(&mut self, name: &str) -> Result<()> {
        self.flush()?;
        self.pieces.push(self.model.language.embed(&[self.model.vocabulary.control(name)?])?);
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let tokens = self.model.vocabulary.encode(&std::mem::take(&mut self.pending));
        if !tokens.is_empty() {
            self.pieces.push(self.model.language.embed(&tokens)?);
        }
        Ok(())
    }
}

/// The columns and rows that cover a picture, cut down along its more finely covered side.
fn grid(width: u32, height: u32, side: u32, max_tiles: u32) -> (u32, u32) {
    let (mut columns, mut rows) = (width.div_ceil(side).min(4), height.div_ceil(side).min(4));
    while columns * rows > max_tiles.max(1) {
        if rows == 1 || (columns > 1 && width / columns < height / rows) {
            columns -= 1
        } else {
            rows -= 1
        }
    }
    (columns, rows)
}

#[cfg(test)]
mod tests {
    use super::grid;

    #[test]
    fn the_grid_follows_the_shape_and_keeps_to_its_budget() {
        assert_eq!(grid(400, 300, 512, 4), (1, 1));
        assert_eq!(grid(768, 1024, 512, 4), (2, 2));
        assert_eq!(grid(768, 1024, 512, 2), (1, 2));
        assert_eq!(grid(1024, 200, 512, 4), (2, 1));
        assert_eq!(grid(1024, 1024, 512, 0), (1, 1));
    }
}

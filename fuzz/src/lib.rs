//! What several targets do.

use medialens_office::Cells;

/// Whatever is read has a page, which can be written.
pub fn read_office(bytes: Vec<u8>, mime: &str) {
    let Ok(contents) = medialens_office::read(&bytes.into(), mime) else { return };
    assert!(!contents.leaves.is_empty());
    for (leaf, cells) in
        contents.leaves.iter().flat_map(|it| [(it, Cells::Shown), (it, Cells::Values)])
    {
        drop(leaf.pages(cells, &mut |page| {
            drop(page.markdown());
            Ok(())
        }));
    }
}

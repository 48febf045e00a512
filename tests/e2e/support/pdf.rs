//! Small PDFs, made when a test needs them.

/// Draws the four coloured quadrants over a whole page.
pub const SCAN: &str = "q 612 0 0 792 0 0 cm /Picture Do Q";

const RESOURCES: &str = "/Resources << /Font << /F 3 0 R /Unmapped 4 0 R >> \
    /XObject << /Picture 5 0 R /Itself 6 0 R >> >>";

pub fn text_at(x: i32, y: i32, text: &str) -> String {
    format!("BT /F 12 Tf {x} {y} Td ({text}) Tj ET")
}

/// Each page is lines of text, whose columns are parted by `|`.
pub fn of_lines(pages: &[&str]) -> Vec<u8> {
    let draw = |page: &str| {
        let cells = page.lines().zip(0..).flat_map(|(line, row)| {
            let cell = move |(text, column)| text_at(60 + 160 * column, 740 - 24 * row, text);
            line.split('|').map(str::trim).zip(0..).map(cell)
        });
        Vec::from_iter(cells).join(" ")
    };
    pages.iter().fold(Pdf::default(), |pdf, page| pdf.page(&draw(page))).bytes()
}

/// Letter pages. Their content may use the fonts and objects of [`RESOURCES`].
pub struct Pdf {
    /// From object 3 on.
    objects: Vec<Vec<u8>>,
    pages: String,
    /// The names and specifications of its embedded files.
    files: String,
}

impl Default for Pdf {
    fn default() -> Self {
        let helvetica = "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>";
        let unmapped = "<< /Type /Font /Subtype /Type3 /FontBBox [0 0 1 1] \
            /FontMatrix [1 0 0 1 0 0] /FirstChar 97 /LastChar 99 /Widths [1 1 1] \
            /CharProcs << >> /Encoding << /Differences [97 /g1 /g2 /g3] >> >>";
        let picture =
            "/Subtype /Image /Width 16 /Height 16 /ColorSpace /DeviceRGB /BitsPerComponent 8";
        let objects = vec![
            helvetica.into(),
            unmapped.into(),
            stream(picture, &super::pictures::quadrants(16, 16)),
            stream(&format!("/Subtype /Form /BBox [0 0 9 9] {RESOURCES}"), b"/Itself Do"),
        ];
        Self { objects, pages: String::new(), files: String::new() }
    }
}

impl Pdf {
    pub fn page(self, content: &str) -> Self {
        self.page_with(content, "")
    }

    /// `entries` go into the page's dictionary.
    pub fn page_with(mut self, content: &str, entries: &str) -> Self {
        let content = self.add(stream("", content.as_bytes()));
        self.add_page(&format!("/Contents {content} {entries}"))
    }

    /// A page whose content is one deflated stream, many times over.
    pub fn repeating(mut self, deflated: &[u8], times: usize) -> Self {
        let content = self.add(stream("/Filter /FlateDecode", deflated));
        self.add_page(&format!("/Contents [{}]", content.repeat(times)))
    }

    pub fn embedding(mut self, name: &str, bytes: &[u8]) -> Self {
        let file = self.add(stream("/Type /EmbeddedFile", bytes));
        self.files += &format!("({name}) << /F ({name}) /EF << /F {file} >> >> ");
        self
    }

    pub fn bytes(self) -> Vec<u8> {
        let (kids, count) = (&self.pages, self.pages.matches('R').count());
        let names = format!("/Names << /EmbeddedFiles << /Names [{}] >> >> ", self.files);
        let names = if self.files.is_empty() { "" } else { &names };
        let catalog = Vec::from(format!("<< /Type /Catalog /Pages 2 0 R {names}>>"));
        let tree =
            format!("<< /Type /Pages /Kids [{kids}] /Count {count} /MediaBox [0 0 612 792] >>");
        let (mut file, mut index) = (b"%PDF-1.7\n".to_vec(), String::new());
        for (object, number) in [catalog, tree.into()].iter().chain(&self.objects).zip(1..) {
            index += &format!("{:010} 00000 n \n", file.len());
            file.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
        }
        let (size, start) = (self.objects.len() + 3, file.len());
        let end = format!(
            "xref\n0 {size}\n0000000000 65535 f \n{index}\
             trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n"
        );
        [file, end.into()].concat()
    }

    fn add_page(mut self, entries: &str) -> Self {
        let page =
            self.add(format!("<< /Type /Page /Parent 2 0 R {RESOURCES} {entries} >>").into());
        self.pages += &page;
        self
    }

    /// Returns a reference to the object.
    fn add(&mut self, object: Vec<u8>) -> String {
        self.objects.push(object);
        format!("{} 0 R ", self.objects.len() + 2)
    }
}

fn stream(entries: &str, data: &[u8]) -> Vec<u8> {
    let head = format!("<< {entries} /Length {} >>\nstream\n", data.len());
    [head.as_bytes(), data, b"\nendstream"].concat()
}

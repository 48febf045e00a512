//! Pipe tables. One that goes on in the next column or on the next page stays one.

use super::{Mark, Markdown, Marked, Open, Vocabulary, one_line};
use crate::{Line, Table, tables};

struct Row {
    cells: Vec<String>,
    mark: Mark,
}

impl Markdown {
    pub(super) fn table(
        &mut self,
        text: &mut Marked,
        table: &Table,
        page: u32,
        open: Open,
        vocabulary: &Vocabulary,
    ) {
        let rows = table.rows.iter().map(|row| Row {
            cells: row.iter().map(|cell| one_line(cell, vocabulary)).collect(),
            mark: Mark {
                start: 0,
                page,
                bounds: Line::bounds_of(row.iter().flatten()),
                is_header: false,
            },
        });
        let mut rows = Vec::from_iter(rows.filter(|row| row.cells.iter().any(|it| !it.is_empty())));
        let Some(Row { cells: first, mark }) = rows.first() else { return };
        let (header, mut last, start) = match open {
            Open::Table(header, last)
                if header[0] == *first
                    || (header[0].len() == first.len() && table.header_rows == 0) =>
            {
                let repeated = header.iter().zip(&rows).take_while(|(a, b)| **a == b.cells).count();
                (header, last, repeated)
            }
            _ => {
                let top = format!("{}\n{}", line(first), line(&vec!["---".into(); first.len()]));
                self.start(
                    text,
                    Marked { text: top, marks: vec![Mark { is_header: true, ..*mark }] },
                );
                let count = table.header_rows.clamp(1, rows.len());
                let header = Vec::from_iter(rows[..count].iter().map(|row| row.cells.clone()));
                rows[..count].iter_mut().for_each(|row| row.mark.is_header = true);
                rows.remove(0);
                (header, Vec::new(), 0)
            }
        };
        let mut repeats =
            Vec::from_iter(rows.drain(..start).map(|it| Mark { is_header: true, ..it.mark }));
        let mut rows = rows.into_iter().peekable();
        if let Some(rest) = rows.next_if(|row| tables::is_rest_of_row(&last, &row.cells)) {
            last.iter_mut()
                .zip(rest.cells)
                .filter(|(_, more)| !more.is_empty())
                .for_each(|(cell, more)| vocabulary.join(cell, &more));
            self.held.text.truncate(self.held.text.rfind('\n').map_or(0, |at| at + 1));
            self.held.append(Marked { text: line(&last), marks: vec![rest.mark] });
        }
        for Row { cells, mark } in rows {
            self.held.text.push('\n');
            self.held.append(Marked {
                text: line(&cells),
                marks: repeats.drain(..).chain([mark]).collect(),
            });
            last = cells;
        }
        self.open = Open::Table(header, last);
    }
}

fn line(cells: &[String]) -> String {
    format!("| {} |", cells.join(" | "))
}

//! The place in each open file, so that a run can go back and read or write the same again.

use std::collections::{HashMap, VecDeque};
use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::sync::Arc;

use super::{Files, OpenFile, Stream};

pub(crate) struct Bookmarks {
    /// For the descriptors and for the channels. The standard input has none, and cannot go back.
    tables: [Vec<Option<Bookmark>>; 2],
    shared: HashMap<Vec<u8>, u32>,
}

struct Bookmark {
    file: Arc<File>,
    is_writable: bool,
    /// The offset and the length, unless it is a pipe or a device.
    place: Option<(u64, u64)>,
    unread: VecDeque<u8>,
    is_at_end: bool,
}

impl Files {
    pub fn bookmarks(&mut self) -> io::Result<Bookmarks> {
        let of = |table: &mut Vec<Option<OpenFile>>| -> io::Result<_> {
            table.iter_mut().map(|slot| slot.as_mut().map_or(Ok(None), Bookmark::of)).collect()
        };
        Ok(Bookmarks { tables: [of(&mut self.descriptors)?, of(&mut self.channels)?], shared: self.shared.clone() })
    }

    pub fn go_back(&mut self, Bookmarks { tables, shared }: &Bookmarks) -> io::Result<()> {
        self.shared.clone_from(shared);
        for (table, bookmarks) in [&mut self.descriptors, &mut self.channels].into_iter().zip(tables) {
            let input = table.first_mut().and_then(|slot| slot.take_if(|file| matches!(file.stream, Stream::Input(_))));
            *table =
                bookmarks.iter().map(|it| it.as_ref().map(Bookmark::open).transpose()).collect::<Result<_, _>>()?;
            if let Some(first) = table.first_mut() {
                *first = input;
            }
        }
        Ok(())
    }
}

impl Bookmark {
    fn of(open: &mut OpenFile) -> io::Result<Option<Self>> {
        open.flush()?;
        let Stream::File { file, is_writable } = &mut open.stream else { return Ok(None) };
        let metadata = file.metadata()?;
        let place = if metadata.is_file() { Some((file.stream_position()?, metadata.len())) } else { None };
        let unread = open.unread.clone();
        let is_at_end = open.is_at_end;
        Ok(Some(Self { file: file.clone(), is_writable: *is_writable, place, unread, is_at_end }))
    }

    fn open(&self) -> io::Result<OpenFile> {
        let mut file = self.file.clone();
        let is_writable = self.is_writable;
        if let Some((offset, length)) = self.place {
            if is_writable && file.metadata()?.len() > length {
                file.set_len(length)?;
            }
            file.seek(SeekFrom::Start(offset))?;
        }
        let unread = self.unread.clone();
        let is_at_end = self.is_at_end;
        Ok(OpenFile { unread, is_at_end, ..OpenFile::new(Stream::File { file, is_writable }) })
    }
}

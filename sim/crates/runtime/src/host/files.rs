//! The files that a design has open, buffered as C's are.

mod bookmarks;

use std::collections::{HashMap, VecDeque};
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

pub(crate) use bookmarks::Bookmarks;

/// With this bit, a number is a file descriptor. Without it, each of its bits is a channel.
pub(crate) const DESCRIPTOR: u32 = 1 << 31;
pub(crate) const STDOUT: u32 = DESCRIPTOR | 1;
pub(crate) const STDERR: u32 = DESCRIPTOR | 2;

const BUFFER: usize = 1 << 14;

#[derive(Default)]
pub(crate) struct Files {
    /// The second and third stand empty for the standard output and error.
    descriptors: Vec<Option<OpenFile>>,
    /// The first stands empty for the standard output.
    channels: Vec<Option<OpenFile>>,
    /// By name, the descriptors of the files that are opened once for all who write them.
    pub shared: HashMap<Vec<u8>, u32>,
    /// Why the last operation failed, if it did.
    pub error: Option<io::Error>,
}

pub(crate) struct OpenFile {
    stream: Stream,
    unread: VecDeque<u8>,
    unwritten: Vec<u8>,
    /// Whether a read has found the end.
    pub is_at_end: bool,
}

enum Stream {
    File { file: Arc<File>, is_writable: bool },
    Input(Box<dyn Read + Send>),
}

/// Whether the two numbers have a file in common.
pub(crate) fn names_same_file(a: u32, b: u32) -> bool {
    if (a | b) & DESCRIPTOR == 0 { a & b != 0 } else { a == b }
}

pub(crate) fn is_for_writing(mode: Option<&[u8]>) -> bool {
    mode.is_none_or(|mode| mode.contains(&b'+') || !mode.starts_with(b"r"))
}

pub(crate) fn bad_descriptor() -> io::Error {
    io::Error::other("Bad file descriptor")
}

impl Files {
    pub fn new(input: Box<dyn Read + Send>) -> Self {
        Self {
            descriptors: vec![Some(OpenFile::new(Stream::Input(input))), None, None],
            channels: vec![None],
            shared: HashMap::new(),
            error: None,
        }
    }

    /// Returns a descriptor, or without a mode a channel.
    pub fn open(&mut self, path: &Path, mode: Option<&[u8]>) -> io::Result<u32> {
        let (table, reserved) = if mode.is_some() { (&mut self.descriptors, 3) } else { (&mut self.channels, 1) };
        let slot = (reserved..table.len()).find(|&slot| table[slot].is_none()).unwrap_or(table.len());
        if mode.is_none() && slot > 30 {
            return Err(io::Error::other("all 30 channels are open"));
        }
        let mut options = OpenOptions::new();
        let is_update = mode.is_some_and(|mode| mode.contains(&b'+'));
        match mode.unwrap_or(b"w") {
            [b'r', ..] => options.read(true).write(is_update),
            [b'w', ..] => options.read(is_update).write(true).create(true).truncate(true),
            [b'a', ..] => options.read(is_update).append(true).create(true),
            _ => return Err(io::Error::other("the mode does not start with r, w or a")),
        };
        let file = OpenFile::new(Stream::File { file: options.open(path)?.into(), is_writable: is_for_writing(mode) });
        table.resize_with(table.len().max(slot + 1), || None);
        table[slot] = Some(file);
        Ok(if mode.is_some() { DESCRIPTOR | slot as u32 } else { 1 << slot })
    }

    /// The file of a descriptor. If there is none, that is the last error.
    pub fn get(&mut self, number: u32) -> Option<&mut OpenFile> {
        let file = number.checked_sub(DESCRIPTOR).and_then(|slot| self.descriptors.get_mut(slot as usize)?.as_mut());
        if file.is_none() {
            self.error = Some(bad_descriptor());
        }
        file
    }

    /// The one open file that a descriptor or a channel names.
    #[inline]
    pub fn single(&mut self, number: u32) -> Option<&mut OpenFile> {
        match number.checked_sub(DESCRIPTOR) {
            _ if matches!(number, STDOUT | STDERR) => None,
            Some(slot) => self.descriptors.get_mut(slot as usize)?.as_mut(),
            None if number.is_power_of_two() => self.channels.get_mut(number.ilog2() as usize)?.as_mut(),
            None => None,
        }
    }

    /// Whether the descriptor is open, or each of the channels. No channel at all is a common way to print nothing.
    pub fn is_open(&mut self, number: u32) -> bool {
        let wanted = if number & DESCRIPTOR == 0 { (number >> 1).count_ones() as usize } else { 1 };
        matches!(number, STDOUT | STDERR)
            || self.single(number).is_some()
            || self.slots(Some(number)).flatten().count() == wanted
    }

    /// The slots that a descriptor or a set of channels names. `None` names all.
    fn slots(&mut self, number: Option<u32>) -> impl Iterator<Item = &mut Option<OpenFile>> {
        let (first, count, channels) = match number {
            None => (0, usize::MAX, u32::MAX),
            Some(number @ DESCRIPTOR..) => (number - DESCRIPTOR, 1, 0),
            Some(channels) => (0, 0, channels),
        };
        let named = self.channels.iter_mut().zip(0..u32::BITS - channels.leading_zeros());
        let named = named.filter_map(move |(slot, bit)| (channels >> bit & 1 == 1).then_some(slot));
        self.descriptors.iter_mut().skip(first as usize).take(count).chain(named)
    }

    /// Leaves out the standard streams.
    pub fn write(&mut self, number: u32, bytes: &[u8]) -> io::Result<()> {
        match self.single(number) {
            Some(file) => file.write(bytes),
            None => self.slots(Some(number)).flatten().try_for_each(|file| file.write(bytes)),
        }
    }

    pub fn flush(&mut self, number: Option<u32>) -> io::Result<()> {
        self.slots(number).flatten().try_for_each(OpenFile::flush)
    }

    pub fn close(&mut self, number: u32) -> io::Result<()> {
        self.slots(Some(number)).filter_map(Option::take).try_for_each(|mut file| file.flush())
    }

    pub fn close_all(&mut self) -> io::Result<()> {
        self.shared.clear();
        let results: Vec<_> = self.slots(None).filter_map(Option::take).map(|mut file| file.flush()).collect();
        results.into_iter().collect()
    }
}

impl OpenFile {
    fn new(stream: Stream) -> Self {
        Self { stream, unread: VecDeque::new(), unwritten: Vec::new(), is_at_end: false }
    }

    /// A file that cannot be read has ended.
    pub fn peek(&mut self) -> Option<u8> {
        if self.unread.is_empty() {
            self.flush().ok()?;
            let mut buffer = [0; BUFFER];
            let read = match &mut self.stream {
                Stream::File { file, .. } => file.read(&mut buffer),
                Stream::Input(input) => input.read(&mut buffer),
            };
            self.unread.extend(&buffer[..read.unwrap_or(0)]);
            self.is_at_end = self.unread.is_empty();
        }
        self.unread.front().copied()
    }

    pub fn next(&mut self) -> Option<u8> {
        self.peek()?;
        self.unread.pop_front()
    }

    pub fn put_back(&mut self, byte: u8) {
        self.unread.push_front(byte);
        self.is_at_end = false;
    }

    pub fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.flush()?;
        let Stream::File { file, .. } = &mut self.stream else { return Err(io::ErrorKind::NotSeekable.into()) };
        let position = file.seek(match to {
            SeekFrom::Current(offset) => SeekFrom::Current(offset - self.unread.len() as i64),
            _ => to,
        })?;
        self.unread.clear();
        self.is_at_end = false;
        Ok(position)
    }

    pub fn position(&mut self) -> io::Result<u64> {
        self.flush()?;
        let Stream::File { file, .. } = &mut self.stream else { return Err(io::ErrorKind::NotSeekable.into()) };
        Ok(file.stream_position()?.saturating_sub(self.unread.len() as u64))
    }

    /// As in C, a write to a file that is open only for reading is dropped.
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if !matches!(self.stream, Stream::File { is_writable: true, .. }) {
            return Ok(());
        }
        if !self.unread.is_empty() {
            self.seek(SeekFrom::Current(0))?;
        }
        self.unwritten.extend_from_slice(bytes);
        if self.unwritten.len() >= BUFFER { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        if let Stream::File { file, .. } = &mut self.stream {
            file.write_all(self.unwritten.drain(..).as_slice())?;
        }
        Ok(())
    }
}

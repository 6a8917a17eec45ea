//! The system tasks that open, read and position files.

use std::io::{self, SeekFrom};

use fud3_sim_ir::{Bits, Builtin, Location, Type};

use super::files::{DESCRIPTOR, OpenFile, STDERR, STDOUT, bad_descriptor, is_for_writing};
use super::{Arguments, Datum};
use crate::machine::{Flow, Machine};

const EOF: i32 = -1;

impl Machine<'_> {
    /// Writes to a file descriptor, or to a set of channels.
    pub(super) fn host_write(&mut self, file: u32, bytes: &[u8]) -> io::Result<()> {
        match file {
            STDOUT | 1 => self.host.options.out.write_all(bytes),
            STDERR => self.host.write_err(bytes),
            _ if file & (DESCRIPTOR | 1) == 1 => {
                self.host.options.out.write_all(bytes).and(self.host.files.write(file, bytes))
            }
            _ => self.host.files.write(file, bytes),
        }
    }

    /// Warns of a file that is not open, since what is written to it is lost.
    pub(crate) fn check_open(&mut self, file: u32, location: Location) -> Flow {
        if self.host.files.is_open(file) {
            return Ok(());
        }
        self.host.files.error = Some(bad_descriptor());
        self.warn(location, &format!("no file is open as {file:#x}"))
    }

    pub(crate) fn file_call(&mut self, callee: &Builtin, arguments: &Arguments<'_>) -> Flow<i32> {
        if *callee == Builtin::Close || *callee == Builtin::Flush && !arguments.values.is_empty() {
            self.check_open(arguments.file(0), arguments.location)?;
        }
        let written = match callee {
            Builtin::Close => {
                self.end_monitors_of(arguments.file(0));
                self.host.files.close(arguments.file(0))
            }
            Builtin::Flush => self
                .host
                .files
                .flush(arguments.optional_int(0).map(|file| file as u32))
                .and(self.host.options.out.flush()),
            Builtin::PutChar => self.host_write(arguments.file(1), &[arguments.int(0) as u8]),
            Builtin::FileError => return Ok(self.file_error(arguments)),
            _ => {
                let result = self.fallible_file_call(callee, arguments);
                let failed = if matches!(callee, Builtin::Open | Builtin::GetLine) { 0 } else { EOF };
                let value = *result.as_ref().unwrap_or(&failed);
                self.host.files.error = result.err();
                return Ok(value);
            }
        };
        self.check_output(written).map(|()| 0)
    }

    pub(crate) fn open_shared(&mut self, arguments: &Arguments<'_>) -> Flow<i32> {
        let name = arguments.text(0);
        if let Some(&descriptor) = self.host.files.shared.get(&name[..]) {
            return Ok(descriptor as i32);
        }
        let path = self.host.path(&name, true);
        let descriptor = self.host.files.open(&path, Some(b"w")).map_err(|error| {
            self.fail_at(arguments.location, format!("cannot write {}: {error}", String::from_utf8_lossy(&name)))
        })?;
        self.host.files.shared.insert(name.to_vec(), descriptor);
        Ok(descriptor as i32)
    }

    /// The calls whose failure is the design's to handle.
    fn fallible_file_call(&mut self, callee: &Builtin, arguments: &Arguments<'_>) -> io::Result<i32> {
        if *callee == Builtin::Open {
            let mode = (arguments.values.len() > 1).then(|| arguments.text(1));
            let path = self.host.path(&arguments.text(0), is_for_writing(mode.as_deref()));
            return Ok(self.host.files.open(&path, mode.as_deref())? as i32);
        }
        let number = arguments.file((*callee == Builtin::UngetChar).into());
        let file = self.host.files.get(number).ok_or_else(bad_descriptor)?;
        Ok(match (callee, arguments.places.first()) {
            (Builtin::GetChar, _) => file.next().map_or(EOF, i32::from),
            (Builtin::UngetChar, _) if arguments.int(0) == EOF => EOF,
            (Builtin::UngetChar, _) => {
                file.put_back(arguments.int(0) as u8);
                0
            }
            (Builtin::GetLine, Some(place)) => {
                let line = read_line(file, place.1.width().map_or(usize::MAX, |width| width as usize / 8));
                let length = line.len() as i32;
                if length > 0 {
                    self.deliver(place, Datum::Bytes(line));
                }
                length
            }
            (Builtin::Seek, _) => file.seek(seek_target(arguments.int(1), arguments.int(2))?).map(|_| 0)?,
            (Builtin::Tell, _) => file.position()? as i32,
            _ => file.is_at_end.into(),
        })
    }

    fn file_error(&mut self, arguments: &Arguments<'_>) -> i32 {
        if (1..DESCRIPTOR).contains(&arguments.file(0)) {
            self.host.files.error = Some(bad_descriptor());
        }
        let error = self.host.files.error.as_ref();
        let code = error.map_or(0, |error| error.raw_os_error().unwrap_or(EOF));
        let text = error.map(ToString::to_string).unwrap_or_default();
        let text = text.split(" (os error").next().unwrap_or_default();
        arguments.places.first().inspect(|place| self.deliver(place, Datum::Bytes(text.into())));
        code
    }

    /// `$fread`. Returns how many bytes it read.
    pub(crate) fn read_bytes(&mut self, arguments: &Arguments<'_>, first: i32) -> i32 {
        let Some((address, ty)) = arguments.places.first() else { return 0 };
        let Type::Array(element, length) = ty else { return self.read_vector(arguments.file(0), address, ty) };
        let start = arguments.optional_int(1).map_or(0, |start| i64::from(start) - i64::from(first));
        let count = arguments.optional_int(2).map_or(usize::MAX, |count| count.max(0) as usize);
        let indices = (usize::try_from(start).unwrap_or(usize::MAX)..*length as usize).take(count);
        let counts = indices.map(|index| self.read_vector(arguments.file(0), &address.index(index, element), element));
        counts.take_while(|&count| count > 0).fold(0, i32::wrapping_add)
    }

    /// Fills a vector from its top, and keeps what the file has no bytes for.
    fn read_vector(&mut self, file: u32, address: &crate::machine::Address, ty: &Type) -> i32 {
        let mut bytes = self.read(address, ty).as_bits().map(Bits::to_bytes).unwrap_or_default();
        let Some(file) = self.host.files.get(file) else { return 0 };
        let count = bytes.iter_mut().map_while(|byte| file.next().map(|read| *byte = read)).count();
        self.write(address, Datum::Bytes(bytes).into_value(ty));
        count as i32
    }
}

fn read_line(file: &mut OpenFile, limit: usize) -> Vec<u8> {
    let mut line = Vec::new();
    while line.len() < limit
        && line.last() != Some(&b'\n')
        && let Some(byte) = file.next()
    {
        line.push(byte);
    }
    line
}

fn seek_target(offset: i32, origin: i32) -> io::Result<SeekFrom> {
    match (origin, u64::try_from(offset)) {
        (0, Ok(offset)) => Ok(SeekFrom::Start(offset)),
        (1, _) => Ok(SeekFrom::Current(offset.into())),
        (2, _) => Ok(SeekFrom::End(offset.into())),
        _ => Err(io::ErrorKind::InvalidInput.into()),
    }
}

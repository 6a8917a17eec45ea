//! The system tasks that open, read and position files.

use std::io::{self, SeekFrom};

use fud3_sim_ir::{Builtin, Type};

use super::{Arguments, Context, Datum, check_output};
use crate::RunError;
use crate::host::{DESCRIPTOR, OpenFile, bad_descriptor, is_for_writing};
use crate::store::Address;

const EOF: i32 = -1;

pub(super) fn file_call(cx: &mut Context<'_>, callee: &Builtin, arguments: &Arguments<'_>) -> Result<i32, RunError> {
    if *callee == Builtin::Close || *callee == Builtin::Flush && !arguments.values.is_empty() {
        cx.check_open(arguments.file(0), arguments.location)?;
    }
    let written = match callee {
        Builtin::Close => cx.host.files.close(arguments.file(0)),
        Builtin::Flush => {
            cx.host.files.flush(arguments.optional_int(0).map(|file| file as u32)).and(cx.host.options.out.flush())
        }
        Builtin::PutChar => cx.host.write(arguments.file(1), &[arguments.int(0) as u8]),
        Builtin::FileError => return Ok(file_error(cx, arguments)),
        _ => {
            let result = fallible_file_call(cx, callee, arguments);
            let failed = if matches!(callee, Builtin::Open | Builtin::GetLine) { 0 } else { EOF };
            let value = *result.as_ref().unwrap_or(&failed);
            cx.host.files.error = result.err();
            return Ok(value);
        }
    };
    check_output(written).map(|()| 0)
}

pub(super) fn open_shared(cx: &mut Context<'_>, arguments: &Arguments<'_>) -> Result<i32, RunError> {
    let name = arguments.text(0);
    if let Some(&descriptor) = cx.host.files.shared.get(&name[..]) {
        return Ok(descriptor as i32);
    }
    let path = cx.host.path(&name, true);
    let descriptor = cx.host.files.open(&path, Some(b"w")).map_err(|error| {
        cx.error(arguments.location, format!("cannot write {}: {error}", String::from_utf8_lossy(&name)))
    })?;
    cx.host.files.shared.insert(name.to_vec(), descriptor);
    Ok(descriptor as i32)
}

/// The calls whose failure is the design's to handle.
fn fallible_file_call(cx: &mut Context<'_>, callee: &Builtin, arguments: &Arguments<'_>) -> io::Result<i32> {
    if *callee == Builtin::Open {
        let mode = (arguments.values.len() > 1).then(|| arguments.text(1));
        // A hook that keeps private copies must hear that the old content is wanted.
        if mode.as_deref().is_some_and(|mode| mode.contains(&b'+') && !mode.starts_with(b"w")) {
            cx.host.path(&arguments.text(0), false);
        }
        let path = cx.host.path(&arguments.text(0), is_for_writing(mode.as_deref()));
        return Ok(cx.host.files.open(&path, mode.as_deref())? as i32);
    }
    let number = arguments.file((*callee == Builtin::UngetChar).into());
    let file = cx.host.files.get(number).ok_or_else(bad_descriptor)?;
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
            // At the end a vector keeps its value, but a string is emptied, which loops test for.
            if length > 0 || place.1.width().is_none() {
                cx.deliver(place, Datum::Bytes(line));
            }
            length
        }
        (Builtin::Seek, _) => file.seek(seek_target(arguments.int(1), arguments.int(2))?).map(|_| 0)?,
        (Builtin::Tell, _) => file.position()? as i32,
        _ => file.is_at_end.into(),
    })
}

fn file_error(cx: &mut Context<'_>, arguments: &Arguments<'_>) -> i32 {
    if (1..DESCRIPTOR).contains(&arguments.file(0)) {
        cx.host.files.error = Some(bad_descriptor());
    }
    let error = cx.host.files.error.as_ref();
    let code = error.map_or(0, |error| error.raw_os_error().unwrap_or(EOF));
    let text = error.map(ToString::to_string).unwrap_or_default();
    let text = text.split(" (os error").next().unwrap_or_default();
    arguments.places.first().inspect(|place| cx.deliver(place, Datum::Bytes(text.into())));
    code
}

/// `$fread`. Returns how many bytes it read.
pub(super) fn read_bytes(cx: &mut Context<'_>, arguments: &Arguments<'_>, first: i32) -> i32 {
    let Some((address, ty)) = arguments.places.first() else { return 0 };
    let Type::Array(element, length) = ty else { return read_vector(cx, arguments.file(0), address, ty) };
    let start = arguments.optional_int(1).map_or(0, |start| i64::from(start) - i64::from(first));
    let count = arguments.optional_int(2).map_or(usize::MAX, |count| count.max(0) as usize);
    let indices = (usize::try_from(start).unwrap_or(usize::MAX)..*length as usize).take(count);
    let counts = indices.map(|index| read_vector(cx, arguments.file(0), &address.index(index, element), element));
    counts.take_while(|&count| count > 0).fold(0, i32::wrapping_add)
}

/// Fills a vector from its top, and keeps what the file has no bytes for.
fn read_vector(cx: &mut Context<'_>, file: u32, address: &Address, ty: &Type) -> i32 {
    let mut bytes = cx.store.values.read(address, ty).to_logic().map(|old| old.ones().to_bytes()).unwrap_or_default();
    let Some(file) = cx.host.files.get(file) else { return 0 };
    let count = bytes.iter_mut().map_while(|byte| file.next().map(|read| *byte = read)).count();
    if count > 0 {
        cx.store.write(cx.program, address, Datum::Bytes(bytes).into_value(ty));
    }
    count as i32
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

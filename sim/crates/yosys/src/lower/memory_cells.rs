//! Finds the memories of a module, whether each is one cell or has a cell for each port.

use fud3_sim_ir::Bits;
use fud3_sim_link::structural::MAX_MEMORY_WORDS;
use fud3_source::Span;
use rustc_hash::FxHashMap;

use super::Cell;
use super::flop::{Control, Controls};
use crate::constant::{Bit, Constant, to_bits};
use crate::netlist::Module;
use crate::{Result, fail};

/// Each port of a memory is compared with each other.
const MAX_PORTS: usize = 1 << 12;

pub(super) struct Memory<'a> {
    pub name: &'a str,
    pub span: Span,
    pub width: usize,
    pub size: usize,
    /// The address of the first word.
    pub offset: i32,
    /// A word's index, its value and which of its bits are given. Later ones win.
    pub contents: Vec<(usize, Bits, Bits)>,
    pub reads: Vec<ReadPort<'a>>,
    /// Later ones win.
    pub writes: Vec<WritePort<'a>>,
}

pub(super) struct ReadPort<'a> {
    pub address: Vec<Bit>,
    pub data: &'a [Bit],
    /// Those of the register at its output. With no clock there is none.
    pub controls: Controls,
    /// What that register starts as, and its two reset values: asynchronous, then synchronous.
    pub values: [Bits; 3],
    /// By the number of each write port, whether this one sees what that one writes at the same edge.
    pub sees: Box<dyn Fn(usize) -> bool + 'a>,
    pub span: Span,
}

pub(super) struct WritePort<'a> {
    pub number: usize,
    pub clock: Control,
    pub address: Vec<Bit>,
    pub data: &'a [Bit],
    pub enables: &'a [Bit],
}

/// Reads one port from a cell that has several side by side, or one that is several words wide.
#[derive(Clone, Copy)]
struct PortView<'a> {
    cell: &'a Cell,
    /// What its connections and parameters begin with.
    prefix: &'static str,
    /// Which port it is, and of how many.
    port: (usize, usize),
    /// Which word of the cell's data it has, and of how many.
    word: (usize, usize),
    width: usize,
}

pub(super) fn gather<'a>(module: &'a Module, cells: &[&'a Cell]) -> Result<Vec<Memory<'a>>> {
    let declared = module.memories.iter().map(|it| Memory::new(&it.name, it.span, it.width, it.size, it.start_offset));
    let mut memories = declared.collect::<Result<Vec<_>>>()?;
    let numbers: FxHashMap<&str, usize> = memories.iter().map(|memory| memory.name).zip(0..).collect();
    let mut cells = cells.to_vec();
    cells.sort_by_key(|cell| cell.optional("PRIORITY").to_u32().or(cell.optional("PORTID").to_u32()));
    for cell in cells {
        if matches!(&*cell.ty, "$mem" | "$mem_v2") {
            memories.push(Memory::of_cell(cell)?);
            continue;
        }
        let id = cell.text("MEMID")?;
        let Some(&number) = numbers.get(id.strip_prefix('\\').unwrap_or(&id)).or(numbers.get(&*id)) else {
            return cell.fail(format!("belongs to `{id}`, which is not among the \"memories\""));
        };
        memories[number].add_cell(cell)?;
    }
    Ok(memories)
}

impl<'a> Memory<'a> {
    fn new(name: &'a str, span: Span, width: u64, size: u64, offset: i32) -> Result<Self> {
        if width == 0 || width > Bits::MAX_WIDTH.into() || size == 0 {
            return fail(span, format!("a memory cannot have {size} words of {width} bits"));
        }
        if size.saturating_mul(width.div_ceil(64)) > MAX_MEMORY_WORDS {
            return fail(span, format!("this memory takes more than {} GiB", MAX_MEMORY_WORDS >> 27));
        }
        let (contents, reads, writes) = Default::default();
        Ok(Self { name, span, width: width as usize, size: size as usize, offset, contents, reads, writes })
    }

    fn of_cell(cell: &'a Cell) -> Result<Self> {
        let width = cell.number("WIDTH")?;
        let size = cell.number("SIZE")?;
        let offset = cell.number("OFFSET")? as i32;
        let mut memory = Self::new(&cell.name, cell.span, width as u64, size as u64, offset)?;
        let init = cell.optional("INIT");
        if init.is_set() {
            let words = 0..size.min(init.len().div_ceil(width));
            memory.contents = words.map(|n| (n, init.slice(n * width, width), Bits::ones(width as u32))).collect();
        }
        let reads = cell.number("RD_PORTS")?;
        let writes = cell.number("WR_PORTS")?;
        let view = |prefix, port| PortView { cell, prefix, port, word: port, width };
        (0..writes).try_for_each(|n| memory.add_write(view("WR_", (n, writes)), n))?;
        (0..reads).try_for_each(|n| memory.add_read(view("RD_", (n, reads)), n * writes))?;
        Ok(memory)
    }

    fn add_cell(&mut self, cell: &'a Cell) -> Result<()> {
        let width = self.width;
        let words = (cell.port("DATA")?.len() / self.width).max(1);
        let mut views = (0..words).map(|n| PortView { cell, prefix: "", port: (0, 1), word: (n, words), width });
        let number = cell.optional("PORTID").to_u32().unwrap_or(0) as usize;
        match &*cell.ty {
            "$memrd" | "$memrd_v2" => views.try_for_each(|view| self.add_read(view, 0)),
            "$memwr" | "$memwr_v2" => views.try_for_each(|view| self.add_write(view, number)),
            "$meminit" | "$meminit_v2" => self.add_contents(cell),
            _ => cell.fail("is not supported"),
        }
    }

    fn add_contents(&mut self, cell: &Cell) -> Result<()> {
        let address = cell.port("ADDR")?;
        let data = cell.sized("DATA", cell.number("WORDS")? * self.width)?;
        let everything = vec![Bit::One; self.width];
        let given = if cell.ty == "$meminit" { &everything } else { cell.sized("EN", self.width)? };
        if !address.iter().chain(data).chain(given).all(|bit| bit.is_constant()) {
            return cell.fail("has inputs that are not constant");
        }
        let value = |bits: &[Bit]| to_bits(bits.iter().map(|&bit| bit == Bit::One));
        let address = address.iter().take(32).zip(0..).map(|(&bit, at)| u32::from(bit == Bit::One) << at).sum::<u32>();
        let first = i64::from(address as i32) - i64::from(self.offset);
        let words = (first..).zip(data.chunks(self.width)).filter(|&(index, _)| (0..self.size as i64).contains(&index));
        self.contents.extend(words.map(|(index, word)| (index as usize, value(word), value(given))));
        Ok(())
    }

    /// Its bits of the transparency mask begin at `first_write`.
    fn add_read(&mut self, view: PortView<'a>, first_write: usize) -> Result<()> {
        self.check_ports(view.cell)?;
        let mut controls = Controls { clock: view.clock()?, ..Controls::default() };
        if controls.clock.is_some() {
            let control = |name| view.share(name, 1).map(|bits| Some((bits[0], true)));
            controls.enable = control("EN")?;
            if view.cell.ty.ends_with("_v2") {
                (controls.load, controls.reset) = (control("ARST")?, control("SRST")?);
                controls.reset_needs_enable = view.flag("CE_OVER_SRST");
            }
        }
        let mask = view.parameter("TRANSPARENCY_MASK");
        let sees_all = view.flag("TRANSPARENT");
        let address = view.address()?;
        let data = view.words("DATA")?;
        let value = |name| view.parameter(name).slice(view.word.0 * self.width, self.width);
        let values = ["INIT_VALUE", "ARST_VALUE", "SRST_VALUE"].map(value);
        let sees = Box::new(move |write| sees_all || mask.bit(first_write + write));
        self.reads.push(ReadPort { address, data, controls, values, sees, span: view.cell.span });
        Ok(())
    }

    fn add_write(&mut self, view: PortView<'a>, number: usize) -> Result<()> {
        self.check_ports(view.cell)?;
        let Some(clock) = view.clock()? else { return view.cell.fail("writes with no clock, which is not supported") };
        let address = view.address()?;
        let data = view.words("DATA")?;
        let enables = view.words("EN")?;
        self.writes.push(WritePort { number, clock, address, data, enables });
        Ok(())
    }

    fn check_ports(&self, cell: &Cell) -> Result<()> {
        match self.reads.len() + self.writes.len() {
            ..MAX_PORTS => Ok(()),
            _ => cell.fail(format!("gives a memory more than {MAX_PORTS} ports")),
        }
    }
}

impl<'a> PortView<'a> {
    fn parameter(&self, name: &str) -> &'a Constant {
        self.cell.optional(&format!("{}{name}", self.prefix))
    }

    fn flag(&self, name: &str) -> bool {
        self.parameter(name).bit(self.port.0)
    }

    fn part(&self, name: &str, (n, count): (usize, usize), width: usize) -> Result<&'a [Bit]> {
        Ok(&self.cell.sized(&format!("{}{name}", self.prefix), count * width)?[n * width..][..width])
    }

    fn share(&self, name: &str, width: usize) -> Result<&'a [Bit]> {
        self.part(name, self.port, width)
    }

    fn words(&self, name: &str) -> Result<&'a [Bit]> {
        self.part(name, self.word, self.width)
    }

    fn clock(&self) -> Result<Option<Control>> {
        self.flag("CLK_ENABLE").then(|| Ok((self.share("CLK", 1)?[0], self.flag("CLK_POLARITY")))).transpose()
    }

    /// In a wide port, the number of the word takes the place of the lowest bits.
    fn address(&self) -> Result<Vec<Bit>> {
        let mut address = self.share("ADDR", self.cell.number("ABITS")?)?.to_vec();
        if self.prefix.is_empty() {
            let low = address.iter_mut().take(self.word.1.ilog2() as usize);
            low.enumerate().for_each(|(at, bit)| *bit = (self.word.0 >> at & 1 == 1).into());
        }
        Ok(address)
    }
}

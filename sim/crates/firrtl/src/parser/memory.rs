//! Memories: `mem`, and the `cmem`, `smem` and `mport` that Chisel writes in its place.

use super::Parser;
use crate::ast::{Access, Memory, Name, StmtKind};
use crate::{Result, fail};

impl<'a> Parser<'a> {
    pub(super) fn memory(&mut self, indent: u32) -> Result<Memory<'a>> {
        let name = self.name_before(":")?;
        let mut ty = None;
        let mut depth = None;
        let mut read_latency = None;
        let mut write_latency = None;
        let mut reads_old = false;
        let mut ports = Vec::new();
        while self.is_within(indent)? {
            let key = self.name_before("=>")?;
            match key.text {
                "data-type" => ty = Some(self.ty()?),
                "depth" => depth = Some(self.count()?),
                "read-latency" => read_latency = Some(self.count()?),
                "write-latency" => write_latency = Some(self.count()?),
                "read-under-write" => reads_old = self.reads_old()?,
                "reader" => self.ports(Access::Read, &mut ports)?,
                "writer" => self.ports(Access::Write, &mut ports)?,
                "readwriter" => self.ports(Access::ReadWrite, &mut ports)?,
                unknown => return fail(key.span, format!("a memory has no `{unknown}`")),
            }
        }
        let (Some(ty), Some(depth), Some(read_latency), Some(write_latency)) = (ty, depth, read_latency, write_latency)
        else {
            return fail(name.span, "a memory needs a `data-type`, a `depth`, a `read-latency` and a `write-latency`");
        };
        Ok(Memory { name, ty, depth, read_latency, write_latency, reads_old, ports: Some(ports) })
    }

    fn ports(&mut self, access: Access, ports: &mut Vec<(Name<'a>, Access)>) -> Result<()> {
        loop {
            ports.push((self.name()?, access));
            if self.token().starts_line {
                return Ok(());
            }
        }
    }

    fn reads_old(&mut self) -> Result<bool> {
        match self.peek() {
            "old" | "new" | "undefined" => Ok(self.name()?.text == "old"),
            _ => self.expected("`old`, `new` or `undefined`"),
        }
    }

    pub(super) fn chisel_memory(&mut self, is_synchronous: bool) -> Result<Memory<'a>> {
        let name = self.name_before(":")?;
        let (ty, Some(depth)) = self.element_and_length()? else { return self.expected("a depth in `[…]`") };
        let reads_old = is_synchronous && !self.token().starts_line && self.reads_old()?;
        Ok(Memory { name, ty, depth, read_latency: is_synchronous.into(), write_latency: 1, reads_old, ports: None })
    }

    pub(super) fn memory_port(&mut self, may_write: bool) -> Result<StmtKind<'a>> {
        self.expect("mport")?;
        let name = self.name_before("=")?;
        let memory = self.name_before("[")?;
        let address = self.expr()?;
        self.expect("]")?;
        Ok(StmtKind::MemoryPort { name, memory, address, clock: self.expr()?, may_write })
    }
}

//! Values as streams of bits: the streaming operators, and casts between types of different shapes.

use fud3_sim_ir as ir;
use fud3_sim_verilog_syntax::ast;
use fud3_source::Span;

use super::open_stream::is_open;
use super::{Node, Operand};
use crate::build;
use crate::declare::check_width;
use crate::elaborator::Elaborator;
use crate::error::{Result, error, unsupported};
use crate::types::Type;

impl Elaborator<'_> {
    pub(super) fn stream(&mut self, stream: &ast::Stream, target: Option<&Type>, span: Span) -> Result<Operand> {
        let operands = stream.items.iter().map(|item| self.operand(item)).collect::<Result<Vec<_>>>()?;
        if operands.iter().any(|operand| is_open(&operand.ty)) {
            return self.open_stream(stream, operands, target, span);
        }
        let mut before = Vec::new();
        let parts = operands.into_iter().map(|it| self.pack(it, span, &mut before)).collect::<Result<Vec<_>>>()?;
        let width = check_width(parts.iter().map(|part| u64::from(part.width())).sum(), span)?;
        if width == 0 {
            return error(span, "a stream needs something in it");
        }
        let mut bits = build::concat(parts);
        if stream.reversed {
            let (whole, size) = (self.frame.shared(bits, &mut before), self.slice_size(stream)?);
            let blocks =
                (0..width).step_by(size as usize).map(|at| build::slice(whole.clone(), at, size.min(width - at)));
            bits = build::concat(blocks.collect());
        }
        Ok(Operand::of(Type::vector(width, false), Node::Stream(build::after(before, bits))))
    }

    /// The targets in `{>>{a, b}} = source`, each with its value.
    pub fn unstream(
        &mut self,
        stream: &ast::Stream,
        source: Operand,
        span: Span,
        out: &mut Vec<ir::Stmt>,
    ) -> Result<Vec<(Operand, ir::Expr)>> {
        let targets = stream.items.iter().map(|item| self.target(item)).collect::<Result<Vec<_>>>()?;
        if is_open(&source.ty) || targets.iter().any(|target| is_open(&target.ty)) {
            return self.open_unstream(stream, targets, source, span, out);
        }
        let widths = targets.iter().map(|target| stream_width(&target.ty, span)).collect::<Result<Vec<_>>>()?;
        let width = check_width(widths.iter().copied().map(u64::from).sum(), span)?;
        let source = self.pack(source, span, out)?;
        let Some(spare) = source.width().checked_sub(width).filter(|_| width > 0) else {
            return error(span, format!("the stream needs {width} bits, and is given {}", source.width()));
        };
        let mut bits = self.frame.temporary(build::slice(source, spare, width), out).to_expr();
        if stream.reversed {
            // This undoes the reversal, so the short block is at the other end.
            let size = self.slice_size(stream)?;
            let block =
                |taken: u32| build::slice(bits.clone(), (width - taken).saturating_sub(size), size.min(width - taken));
            let blocks = (0..width).step_by(size as usize).map(block).rev().collect();
            bits = self.frame.temporary(build::concat(blocks), out).to_expr();
        }
        let mut offset = width;
        let values = targets.into_iter().zip(widths).map(|(target, width)| {
            offset -= width;
            let value = split(&build::slice(bits.clone(), offset, width), &target.ty);
            (target, value)
        });
        Ok(values.collect())
    }

    pub(super) fn slice_size(&mut self, stream: &ast::Stream) -> Result<u32> {
        let Some(size) = &stream.slice else { return Ok(1) };
        match self.as_type(size)? {
            Some(ty) => stream_width(&ty, size.span),
            None => match self.constant_integer(size)? {
                bits @ 1.. => check_width(bits as u64, size.span),
                bits => error(size.span, format!("a stream cannot be cut into slices of {bits} bits")),
            },
        }
    }

    pub(super) fn bit_stream_cast(&mut self, operand: Operand, to: &Type, span: Span) -> Result<ir::Expr> {
        let mut before = Vec::new();
        if is_open(&operand.ty) || to.is_text() {
            let bits = self.bit_queue(vec![operand], span, &mut before)?;
            let value = self.take_all(&bits, to, span, &mut before)?;
            return Ok(build::after(before, value));
        }
        let bits = self.pack(operand, span, &mut before)?;
        if let Some(wanted) = to.bit_count().filter(|&wanted| wanted != u64::from(bits.width())) {
            return error(span, format!("{} bits cannot be cast to a type of {wanted} bits", bits.width()));
        }
        let value = self.unpack(bits, to, span)?;
        Ok(build::after(before, value))
    }

    /// The bits of a value, from left to right.
    pub fn pack(&mut self, operand: Operand, span: Span, out: &mut Vec<ir::Stmt>) -> Result<ir::Expr> {
        if operand.ty.is_packed() {
            return Ok(operand.finish());
        }
        stream_width(&operand.ty, span)?;
        let (ty, mut parts) = (operand.ty.clone(), Vec::new());
        flatten(self.frame.shared(operand.finish(), out), &ty, &mut parts);
        Ok(build::concat(parts))
    }

    /// A value of any shape from a stream, which fills it from the left.
    pub(super) fn unpack(&mut self, bits: ir::Expr, to: &Type, span: Span) -> Result<ir::Expr> {
        let each = stream_width(to.list_element().unwrap_or(to), span)?;
        let width = if to.list_element().is_some() { bits.width().next_multiple_of(each) } else { each };
        if bits.width() > width {
            return error(span, format!("a stream of {} bits does not fit in {width}", bits.width()));
        }
        let mut before = Vec::new();
        let padded = Operand::of(Type::vector(bits.width(), false), Node::Stream(bits)).assigned(width);
        let bits = self.frame.shared(padded, &mut before);
        let value = match to.list_element() {
            Some(element) => {
                let offsets = (0..width).step_by(each as usize).rev();
                build::items(
                    to.lower(),
                    offsets.map(|at| split(&build::slice(bits.clone(), at, each), element)).collect(),
                )
            }
            None => split(&bits, to),
        };
        Ok(build::after(before, value))
    }
}

/// The bits of a type that is made of a fixed number of vectors.
pub(super) fn stream_width(ty: &Type, span: Span) -> Result<u32> {
    let width = match ty {
        Type::Packed(packed) => packed.width.into(),
        Type::Array(element, range) => u64::from(stream_width(element, span)?) * range.len(),
        Type::Record(record) => {
            record.fields.iter().map(|it| stream_width(&it.ty, span).map(u64::from)).sum::<Result<_>>()?
        }
        _ => return unsupported(span, &format!("streaming a {ty}")),
    };
    check_width(width, span)
}

fn flatten(value: ir::Expr, ty: &Type, parts: &mut Vec<ir::Expr>) {
    match ty {
        Type::Array(element, range) => {
            for index in range.indices() {
                flatten(build::element(value.clone(), build::int(index - i64::from(range.low()))), element, parts);
            }
        }
        Type::Record(record) => {
            record.fields.iter().for_each(|field| flatten(build::field(value.clone(), field.offset), &field.ty, parts));
        }
        _ => parts.push(value),
    }
}

/// The inverse of [`flatten`].
pub(super) fn split(bits: &ir::Expr, ty: &Type) -> ir::Expr {
    let mut offset = bits.width();
    let mut next = |ty: &Type| {
        let width = ty.bit_count().unwrap_or(0) as u32;
        offset -= width;
        split(&build::slice(bits.clone(), offset, width), ty)
    };
    match ty {
        Type::Array(element, range) => {
            let mut items: Vec<_> = range.indices().map(|_| next(element)).collect();
            if range.descends() {
                items.reverse();
            }
            build::items(ty.lower(), items)
        }
        Type::Record(record) => build::items(ty.lower(), record.fields.iter().map(|field| next(&field.ty)).collect()),
        _ => bits.clone(),
    }
}

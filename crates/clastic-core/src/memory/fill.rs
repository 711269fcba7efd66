//! Filling with a pattern of any size, where the driver takes only aligned powers of two up to 128 bytes.

use std::ops::Range;

use super::Allocation;
use super::storage::create_sub_buffer;
use crate::driver::{Owned, Unwrapped, kind};
use crate::order::Enqueue;
use crate::{Result, enqueue, function, sys};

const LARGEST_PATTERN: usize = 128;
/// A short pattern is repeated up to this size where the range allows it, since some drivers fill pattern by pattern.
const WIDE_PATTERN: usize = 16;
/// From this length on, that is worth two more calls for the ends of a range that does not allow it.
const LONG: usize = 16 << 20;
/// NVIDIA's driver, asked for 2³² + 5 bytes, appears to fill 5.
const LONGEST: usize = 1 << 30;

/// Fills `range` of `buffer` with copies of `pattern`, whose length divides the range's.
///
/// # Safety
/// `at` comes from `submit` or is as valid, and `range` lies within the buffer.
pub unsafe fn enqueue_fill(
    at: &Enqueue<'_>,
    buffer: &Allocation,
    range: Range<usize>,
    pattern: &[u8],
) -> Result<()> {
    if range.is_empty() {
        // SAFETY: the caller vouches for `at`.
        return unsafe { at.nothing() };
    }
    let memory = buffer.raw();
    let fill = |at: Enqueue<'_>, pattern: &[u8], mut offset: usize, bytes: usize| {
        let (size, pattern) = (pattern.len(), pattern.as_ptr().cast());
        let mut window = None;
        if (offset + bytes) / size > i32::MAX as usize
            && buffer.context().quirks().fills_count_in_ints
        {
            let (sub, within) = sub_buffer_around(buffer, offset..offset + bytes)?;
            (window, offset) = (Some(sub), within);
        }
        let to = window.as_ref().map_or(memory, Owned::raw);
        // SAFETY: the bytes lie within `range`. The driver copies the pattern before it returns, and keeps a sub-buffer
        // until its commands are over.
        unsafe { enqueue!(at, clEnqueueFillBuffer(to, pattern, size, offset, bytes)) }
    };

    let aligned = largest_unit(range.start | range.len());
    let repeats = |period: &usize| {
        pattern.len().is_multiple_of(*period)
            && pattern[*period..] == pattern[..pattern.len() - period]
    };
    if let Some(period) = (0..=aligned.ilog2()).map(|power| 1 << power).find(repeats) {
        let mut wide = [0; LARGEST_PATTERN];
        wide.chunks_mut(period)
            .for_each(|chunk| chunk.copy_from_slice(&pattern[..period]));
        let mut middle = range.clone();
        if range.len() >= LONG {
            middle =
                range.start.next_multiple_of(WIDE_PATTERN)..range.end - range.end % WIDE_PATTERN;
        }
        // A profile times the call that has the event, so the middle comes last.
        let parts = [
            range.start..middle.start,
            middle.end..range.end,
            middle.clone(),
        ];
        let mut parts = parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .enumerate();
        return parts.try_for_each(|(number, part)| {
            let size = period.max(largest_unit(part.start | part.len()).min(WIDE_PATTERN));
            let at = at.part(number == 0, part == middle);
            in_pieces(&at, part, |at, piece| {
                fill(at, &wide[..size], piece.start, piece.len())
            })
        });
    }

    // Write the first element piece by piece, and then double what has been written.
    let mut done = 0;
    while done < pattern.len() {
        let piece = largest_unit(range.start + done).min(1 << (pattern.len() - done).ilog2());
        fill(
            at.part(done == 0, done + piece == range.len()),
            &pattern[done..][..piece],
            range.start + done,
            piece,
        )?;
        done += piece;
    }
    while done < range.len() {
        let bytes = done.min(range.len() - done);
        let (from, to) = ((memory, range.start), (memory, range.start + done));
        // SAFETY: both parts lie within `range`, one after the other.
        unsafe {
            super::enqueue_copy(
                &at.part(false, done + bytes == range.len()),
                from,
                to,
                bytes,
            )
        }?;
        done += bytes;
    }
    Ok(())
}

/// A sub-buffer that ends with `range`, and where in it that starts. An adopted buffer may itself be one.
fn sub_buffer_around(
    buffer: &Allocation,
    range: Range<usize>,
) -> Result<(Owned<kind::Mem>, usize)> {
    // SAFETY: the handle is a live memory object.
    let asked = unsafe { Unwrapped::new(buffer.raw(), function!(clGetMemObjectInfo)?) };
    let parent: sys::cl_mem = asked.get(sys::CL_MEM_ASSOCIATED_MEMOBJECT)?;
    let whole = if parent.is_null() {
        buffer.raw()
    } else {
        parent
    };
    let within = range.start % buffer.context().alignment().max(LARGEST_PATTERN);
    let origin = asked.get::<usize>(sys::CL_MEM_OFFSET)? + range.start - within;
    // SAFETY: the buffer is live, and a sub-buffer keeps its parent so.
    let sub = unsafe { create_sub_buffer(whole, origin, within + range.len()) }?;
    Ok((sub, within))
}

/// Issues one fill as parts that are each short enough.
pub(crate) fn in_pieces(
    at: &Enqueue<'_>,
    range: Range<usize>,
    fill: impl Fn(Enqueue<'_>, Range<usize>) -> Result<()>,
) -> Result<()> {
    range.clone().step_by(LONGEST).try_for_each(|start| {
        let end = start + LONGEST.min(range.end - start);
        fill(at.part(start == range.start, end == range.end), start..end)
    })
}

/// The largest size of pattern that divides `bytes`.
fn largest_unit(bytes: usize) -> usize {
    1 << (bytes | LARGEST_PATTERN).trailing_zeros()
}

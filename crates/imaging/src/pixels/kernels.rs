//! The two loops that resizing spends its time in.
//!
//! They are plain Rust, written so that the compiler vectorizes them. Callers inline them into
//! [`vectorized`], which compiles them for every SIMD level and picks one at run time.

use pulp::Arch;

/// Runs `work` compiled for a SIMD level. The bound matters: a closure that
/// is inferred to be `Fn` gets called through a shim, which is compiled without that level.
#[inline(always)]
pub fn vectorized(arch: Arch, work: impl FnOnce()) {
    arch.dispatch(work);
}

/// Samples that are filtered side by side.
pub const BLOCK: usize = 64;

/// Samples with their top bit flipped, so that they are signed and centred on zero.
pub type Block = [u8; BLOCK];

pub const CENTRE: u8 = 0x80;

/// The fraction bits of a filter weight. A weight can be a little over 1.
pub const WEIGHT_BITS: u32 = 14;

/// The weighted sum of some blocks.
///
/// Two samples ride in each 16-bit lane, and each is multiplied while it is in the high byte. That
/// needs no widening, and takes one instruction on every SIMD level.
#[inline(always)]
pub fn blend<'a>(weights: &[i16], blocks: impl Iterator<Item = &'a Block>) -> Block {
    const FRACTION_BITS: u32 = WEIGHT_BITS + 8 - 16;
    // Half for rounding, and the half that each product loses on average.
    let bias = (1 << (FRACTION_BITS - 1)) + (weights.len() / 2).min(31) as i16;
    let (mut even, mut odd) = ([bias; BLOCK / 2], [bias; BLOCK / 2]);
    for (&weight, block) in weights.iter().zip(blocks) {
        let weigh = |sample: i16| ((i32::from(sample) * i32::from(weight)) >> 16) as i16;
        let pairs = block.as_chunks::<2>().0;
        for lane in 0..BLOCK / 2 {
            let pair = i16::from_le_bytes(pairs[lane]);
            even[lane] = even[lane].wrapping_add(weigh(pair << 8));
            odd[lane] = odd[lane].wrapping_add(weigh(pair & !0xff));
        }
    }
    let mut blended = [0; BLOCK];
    let pairs = blended.as_chunks_mut::<2>().0;
    for lane in 0..BLOCK / 2 {
        let sample = |sum: i16| (sum >> FRACTION_BITS).clamp(-128, 127);
        pairs[lane] = (sample(even[lane]) & 0xff | sample(odd[lane]) << 8).to_le_bytes();
    }
    blended
}

const TILE: usize = 16;

/// Transposes a square of blocks.
#[inline(always)]
pub fn transpose(rows: &[Block; BLOCK], columns: &mut [Block; BLOCK]) {
    for down in 0..BLOCK / TILE {
        for across in 0..BLOCK / TILE {
            let tile = transpose_tile(std::array::from_fn(|row| {
                rows[down * TILE + row].as_chunks().0[across]
            }));
            for (column, samples) in tile.into_iter().enumerate() {
                columns[across * TILE + column].as_chunks_mut().0[down] = samples;
            }
        }
    }
}

/// Transposes a square of bytes, by interleaving its halves four times.
#[inline(always)]
fn transpose_tile(rows: [[u8; TILE]; TILE]) -> [[u8; TILE]; TILE] {
    #[inline(always)]
    fn interleave(rows: [[u8; TILE]; TILE]) -> [[u8; TILE]; TILE] {
        let (upper, lower) = rows.as_flattened().split_at(TILE * TILE / 2);
        let mut mixed = [[0; TILE]; TILE];
        let pairs = mixed.as_flattened_mut().as_chunks_mut::<2>().0;
        for index in 0..TILE * TILE / 2 {
            pairs[index] = (u16::from(upper[index]) | u16::from(lower[index]) << 8).to_le_bytes();
        }
        mixed
    }
    interleave(interleave(interleave(interleave(rows))))
}

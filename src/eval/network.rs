//! Integer inference of the [equations](super::architecture), 16 channels to a vector.
//!
//! | Quantity | Fraction bits |
//! |---|---|
//! | states `h` and `g`, embeddings | 11 |
//! | activations `u`, biases | 10 |
//! | matrices | 12 |
//! | elementwise scales | 14 |
//!
//! Sums saturate or wrap in the same way on every instruction set.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{Level, i16x16, i32x8};

use super::{Architecture, Edge, Estimate, Graph, Relation};
use crate::game::dispatch_simd;

const LANES: usize = 16;
const STATE_BITS: u32 = 11;
const ACTIVATION_BITS: u32 = 10;
const MATRIX_BITS: u32 = 12;

/// `V` vectors of channels, in memory.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Row<const V: usize>([[i16; LANES]; V]);

/// For each pair of input channels, the pair's two weights for each output channel, side by side.
struct Matrix<const V: usize>([[[Row<V>; 2]; LANES / 2]; V]);

struct Layer<const V: usize> {
    bias: Row<V>,
    self_scale: Row<V>,
    relation_scales: [Row<V>; Relation::COUNT],
    context_matrix: Matrix<V>,
    global_matrix: Matrix<V>,
    vertex_matrix: Matrix<V>,
}

/// A network of `16 * V` channels.
pub struct Network<const V: usize> {
    embeddings: Box<[Row<V>; Architecture::EMBEDDING_ROW_COUNT]>,
    layers: Vec<Layer<V>>,
}

/// The buffers of an evaluation, which the next one reuses.
#[derive(Default)]
pub struct Activations<const V: usize> {
    states: Vec<Row<V>>,
    sums: Vec<Row<V>>,
}

/// The result of an evaluation. Policy logits are in units of [`Output::LOGIT_UNIT`].
#[derive(Clone, Debug, Default)]
pub struct Output {
    /// The policy logits of S and O at each vertex.
    pub policy: Vec<[i16; 2]>,
    globals: [i16; 4],
}

impl Output {
    /// The value of one step of an integer output.
    pub const LOGIT_UNIT: f32 = Architecture::OUTPUT_SCALE / (1 << (STATE_BITS - 1)) as f32;

    /// The policy logit of a pass.
    pub const fn pass_logit(&self) -> i16 {
        self.globals[3]
    }

    /// The value heads as they are, for a network that was trained on other targets.
    pub fn get_value_heads(&self) -> [f32; 3] {
        from_fn(|head| f32::from(self.globals[head]) * Self::LOGIT_UNIT)
    }

    /// The value heads.
    pub fn estimate(&self) -> Estimate {
        let [logit, proof, disproof] = self.get_value_heads();
        Estimate { logit, proof_cost: proof.max(0.0), disproof_cost: disproof.max(0.0) }
    }
}

impl<const V: usize> Network<V> {
    /// The number of channels.
    pub const CHANNELS: usize = V * LANES;

    /// A network of `depth` layers from its stored `parameters`, row by row.
    ///
    /// # Panics
    /// If `parameters` has fewer rows than the architecture.
    pub fn new(depth: usize, parameters: &[i16]) -> Self {
        let architecture = Architecture { channels: Self::CHANNELS, depth };
        let get = |row: usize, channel: usize| parameters[row * Self::CHANNELS + channel];
        let convert_row = |row: usize, bits: u32| {
            Row::from_fn(|channel| {
                let scaled = i32::from(get(row, channel)) << bits;
                let rounded = (scaled + (1 << (MATRIX_BITS - 1))) >> MATRIX_BITS;
                rounded.clamp(i16::MIN.into(), i16::MAX.into()) as i16
            })
        };
        let convert_matrix = |rows: std::ops::Range<usize>| {
            let interleave = |row: usize, half: usize| {
                Row::from_fn(|i| get(row + i % 2, i / LANES * LANES + half * 8 + i % LANES / 2))
            };
            let convert_pair = |row| [interleave(row, 0), interleave(row, 1)];
            Matrix(from_fn(|vector| {
                from_fn(|pair| convert_pair(rows.start + vector * LANES + 2 * pair))
            }))
        };
        let scale_bits = 15 + ACTIVATION_BITS - STATE_BITS;
        let layers = (0..depth).map(|index| architecture.get_layer_rows(index)).map(|rows| Layer {
            bias: convert_row(rows.bias, ACTIVATION_BITS),
            self_scale: convert_row(rows.self_scale, scale_bits),
            relation_scales: from_fn(|relation| {
                convert_row(rows.relation_scales.start + relation, scale_bits)
            }),
            context_matrix: convert_matrix(rows.context_matrix),
            global_matrix: convert_matrix(rows.global_matrix),
            vertex_matrix: convert_matrix(rows.vertex_matrix),
        });
        let embeddings = Box::new(from_fn(|row| convert_row(row, STATE_BITS)));
        Self { embeddings, layers: layers.collect() }
    }

    /// Evaluates `graph` with the instructions of `level`.
    pub fn evaluate(
        &self,
        level: Level,
        graph: &Graph,
        activations: &mut Activations<V>,
        output: &mut Output,
    ) {
        dispatch_simd!(level, simd => self.evaluate_with(simd, graph, activations, output));
    }

    #[inline(always)]
    fn evaluate_with<S: Simd>(
        &self,
        simd: S,
        graph: &Graph,
        Activations { states, sums }: &mut Activations<V>,
        output: &mut Output,
    ) {
        let mut global = Row::ZERO;
        for (index, &value) in graph.globals.iter().enumerate() {
            global.add(simd, &self.embeddings[Architecture::get_global_row(index, value)]);
        }
        let vertex_count = graph.vertices.len();
        if states.len() < vertex_count {
            states.resize(vertex_count, Row::ZERO);
            sums.resize(vertex_count, Row::ZERO);
        }
        let (states, sums) = (&mut states[..vertex_count], &mut sums[..vertex_count]);
        for (state, &flags) in states.iter_mut().zip(&graph.vertices) {
            *state = self.embeddings[Architecture::get_vertex_row(flags)];
        }
        graph.for_each_edge(
            #[inline(always)]
            |Edge { receiver, relation, .. }| {
                states[receiver].add(simd, &self.embeddings[Architecture::get_edge_row(relation)]);
            },
        );
        for layer in &self.layers {
            layer.apply(simd, graph, &mut global, states, sums);
        }
        output.globals = from_fn(|channel| global.0[0][channel] >> 1);
        output.policy.clear();
        output.policy.extend(states.iter().map(|state| [state.0[0][0] >> 1, state.0[0][1] >> 1]));
    }
}

impl<const V: usize> Layer<V> {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        simd: S,
        graph: &Graph,
        global: &mut Row<V>,
        states: &mut [Row<V>],
        sums: &mut [Row<V>],
    ) {
        const EXTRA_BITS: u32 = STATE_BITS - ACTIVATION_BITS;
        let mut context =
            self.context_matrix.multiply(simd, &global.relu(simd), MATRIX_BITS + EXTRA_BITS);
        context.add(simd, &self.bias);
        for (sum, state) in sums.iter_mut().zip(states.iter()) {
            *sum = state.scale(simd, &self.self_scale);
        }
        graph.for_each_edge(
            #[inline(always)]
            |Edge { receiver, sender, relation }| {
                let message = states[sender].scale(simd, &self.relation_scales[relation as usize]);
                sums[receiver].add(simd, &message);
            },
        );
        let mut pool = Row::ZERO;
        for (sum, state) in sums.iter_mut().zip(states.iter_mut()) {
            sum.add(simd, &context);
            *sum = sum.relu(simd);
            pool.add(simd, &sum.shift_right(simd, Architecture::POOL_DIVISOR.ilog2() - EXTRA_BITS));
            state.add(simd, &self.vertex_matrix.multiply(simd, sum, MATRIX_BITS - EXTRA_BITS));
        }
        pool.add(simd, global);
        global.add(simd, &self.global_matrix.multiply(simd, &pool.relu(simd), MATRIX_BITS));
    }
}

impl<const V: usize> Matrix<V> {
    /// `input` times the matrix, shifted right by `shift` bits.
    #[inline(always)]
    fn multiply<S: Simd>(&self, simd: S, input: &Row<V>, shift: u32) -> Row<V> {
        let mut sums = [[i32x8::splat(simd, 1 << (shift - 1)); 2]; V];
        for (vector, weights) in self.0.iter().enumerate() {
            let pairs: i32x8<S> = input.load(simd, vector).bitcast();
            // Broadcasts from memory are free, and the shuffles that would replace them are not.
            let pairs: [i32; LANES / 2] = std::hint::black_box(pairs.into());
            for (&pair, weights) in pairs.iter().zip(weights) {
                let pair: i16x16<S> = i32x8::splat(simd, pair).bitcast();
                for (vector, sums) in sums.iter_mut().enumerate() {
                    sums[0] += pair.pairwise_dot_product(weights[0].load(simd, vector));
                    sums[1] += pair.pairwise_dot_product(weights[1].load(simd, vector));
                }
            }
        }
        let mut output = Row::ZERO;
        for (output, [low, high]) in output.0.iter_mut().zip(sums) {
            *output = (low >> shift).saturating_narrow(high >> shift).into();
        }
        output
    }
}

impl<const V: usize> Row<V> {
    const ZERO: Self = Self([[0; LANES]; V]);

    fn from_fn(get_channel: impl Fn(usize) -> i16) -> Self {
        Self(from_fn(|v| from_fn(|lane| get_channel(v * LANES + lane))))
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, vector: usize) -> i16x16<S> {
        i16x16::load_array_ref(simd, &self.0[vector])
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, other: &Self) {
        for vector in 0..V {
            self.0[vector] =
                self.load(simd, vector).saturating_add(other.load(simd, vector)).into();
        }
    }

    #[inline(always)]
    fn relu<S: Simd>(mut self, simd: S) -> Self {
        for vector in 0..V {
            self.0[vector] = self.load(simd, vector).max(0).into();
        }
        self
    }

    #[inline(always)]
    fn shift_right<S: Simd>(mut self, simd: S, bits: u32) -> Self {
        for vector in 0..V {
            self.0[vector] = (self.load(simd, vector) >> bits).into();
        }
        self
    }

    /// Each product with `scales`, shifted right by 15 bits and rounded.
    #[inline(always)]
    fn scale<S: Simd>(mut self, simd: S, scales: &Self) -> Self {
        for vector in 0..V {
            self.0[vector] = multiply_rounded(self.load(simd, vector), scales.load(simd, vector));
        }
        self
    }
}

#[inline(always)]
fn multiply_rounded<S: Simd>(a: i16x16<S>, b: i16x16<S>) -> [i16; LANES] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        return multiply_rounded_avx2(avx2, a.into(), b.into());
    }
    let (mut a, b): ([i16; LANES], [i16; LANES]) = (a.into(), b.into());
    for (a, b) in a.iter_mut().zip(b) {
        *a = ((i32::from(*a) * i32::from(b) + (1 << 14)) >> 15) as i16;
    }
    a
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn multiply_rounded_avx2(avx2: Avx2, a: [i16; LANES], b: [i16; LANES]) -> [i16; LANES] {
        let [a, b] = [i16x16::load_array(avx2, a), i16x16::load_array(avx2, b)];
        i16x16::simd_from(avx2, std::arch::x86_64::_mm256_mulhrs_epi16(a.into(), b.into())).into()
    }
);

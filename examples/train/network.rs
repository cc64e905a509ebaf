//! The network of `sos_solver::eval` in floating point, with its backward pass.

use std::ops::Range;

use rand::{Rng, RngExt};
use sos_solver::eval::{Architecture, Edge, Graph};

use crate::linear_algebra::{
    Row, add, add_outer_products, add_product, mask, multiply, relu, transpose,
};

const POOL_FACTOR: f32 = 1.0 / Architecture::POOL_DIVISOR as f32;

/// The parameters of a network of `C` channels, or their gradient.
#[derive(Clone)]
pub struct Parameters<const C: usize> {
    pub architecture: Architecture,
    pub rows: Vec<Row<C>>,
}

impl<const C: usize> Parameters<C> {
    pub fn zeroed(depth: usize) -> Self {
        let architecture = Architecture { channels: C, depth };
        Self { architecture, rows: vec![[0.0; C]; architecture.row_count()] }
    }

    pub fn random(depth: usize, rng: &mut impl Rng) -> Self {
        let mut parameters = Self::zeroed(depth);
        let mut fill = |rows: Range<usize>, magnitude: f32| {
            for value in parameters.rows[rows].as_flattened_mut() {
                *value = rng.random_range(-magnitude..magnitude);
            }
        };
        fill(0..Architecture::EMBEDDING_ROW_COUNT, 0.3);
        let architecture = Architecture { channels: C, depth };
        for rows in (0..depth).map(|index| architecture.get_layer_rows(index)) {
            fill(rows.self_scale..rows.self_scale + 1, 1.2);
            fill(rows.relation_scales, 0.5);
            fill(rows.context_matrix.start..rows.vertex_matrix.end, 0.5 / (C as f32).sqrt());
        }
        parameters
    }

    /// The inverse of [`Parameters::quantize`].
    pub fn dequantize(depth: usize, stored: &[i16]) -> Self {
        let mut parameters = Self::zeroed(depth);
        for (value, &stored) in parameters.rows.as_flattened_mut().iter_mut().zip(stored) {
            *value = f32::from(stored) / Architecture::PARAMETER_SCALE;
        }
        parameters
    }

    /// The parameters as a weight file stores them.
    pub fn quantize(&self) -> Vec<i16> {
        let quantize = |value: &f32| (value * Architecture::PARAMETER_SCALE).round() as i16;
        self.rows.as_flattened().iter().map(quantize).collect()
    }

    /// The rows of every matrix.
    pub fn list_matrices(&self) -> impl Iterator<Item = Range<usize>> + use<C> {
        let architecture = self.architecture;
        let layers = (0..architecture.depth).map(move |index| architecture.get_layer_rows(index));
        layers.flat_map(|rows| [rows.context_matrix, rows.global_matrix, rows.vertex_matrix])
    }

    /// A copy with every matrix transposed, for the backward pass.
    pub fn transpose_matrices(&self) -> Self {
        let mut copy = self.clone();
        for rows in self.list_matrices() {
            copy.rows[rows.clone()].copy_from_slice(&transpose(&self.rows[rows]));
        }
        copy
    }
}

/// What the backward pass needs of one layer's forward pass.
#[derive(Clone)]
struct LayerTrace<const C: usize> {
    states: Vec<Row<C>>,
    activations: Vec<Row<C>>,
    rectified_global: Row<C>,
    global_hidden: Row<C>,
}

/// One forward and backward pass. The buffers are reused.
pub struct Pass<const C: usize> {
    traces: Vec<LayerTrace<C>>,
    /// After the forward pass the last states; before the backward pass their gradients.
    pub states: Vec<Row<C>>,
    pub global: Row<C>,
    sum_gradients: Vec<Row<C>>,
}

impl<const C: usize> Pass<C> {
    pub fn new(depth: usize) -> Self {
        let zero = [0.0; C];
        let trace = LayerTrace {
            states: vec![],
            activations: vec![],
            rectified_global: zero,
            global_hidden: zero,
        };
        Self { traces: vec![trace; depth], states: vec![], global: zero, sum_gradients: vec![] }
    }

    #[inline(always)]
    pub fn run_forward(&mut self, parameters: &Parameters<C>, graph: &Graph) {
        let (weights, Self { states, global, traces, .. }) = (&parameters.rows, self);
        *global = [0.0; C];
        for (index, &value) in graph.globals.iter().enumerate() {
            add(global, weights[Architecture::get_global_row(index, value)]);
        }
        states.clear();
        states.extend(
            graph.vertices.iter().map(|&flags| weights[Architecture::get_vertex_row(flags)]),
        );
        graph.for_each_edge(
            #[inline(always)]
            |Edge { receiver, relation, .. }| {
                add(&mut states[receiver], weights[Architecture::get_edge_row(relation)]);
            },
        );
        for (index, trace) in traces.iter_mut().enumerate() {
            let rows = parameters.architecture.get_layer_rows(index);
            trace.states.clone_from(states);
            trace.rectified_global = relu(*global);
            let mut context = multiply(&trace.rectified_global, &weights[rows.context_matrix]);
            add(&mut context, weights[rows.bias]);
            let sums = &mut trace.activations;
            sums.clear();
            sums.resize(states.len(), context);
            for (sum, state) in sums.iter_mut().zip(states.iter()) {
                add_product(sum, *state, &weights[rows.self_scale]);
            }
            graph.for_each_edge(
                #[inline(always)]
                |Edge { receiver, sender, relation }| {
                    let scales = &weights[rows.relation_scales.start + relation as usize];
                    add_product(&mut sums[receiver], states[sender], scales);
                },
            );
            let mut hidden = *global;
            for (sum, state) in sums.iter_mut().zip(states.iter_mut()) {
                *sum = relu(*sum);
                add_product(&mut hidden, *sum, &[POOL_FACTOR; C]);
                add(state, multiply(sum, &weights[rows.vertex_matrix.clone()]));
            }
            trace.global_hidden = relu(hidden);
            add(global, multiply(&trace.global_hidden, &weights[rows.global_matrix]));
        }
    }

    /// Adds to `gradient`, given those of the last states in `self.states` and `self.global`.
    #[inline(always)]
    pub fn run_backward(
        &mut self,
        transposed: &Parameters<C>,
        graph: &Graph,
        gradient: &mut Parameters<C>,
    ) {
        let (weights, gradient) = (&transposed.rows, &mut gradient.rows);
        let Self { states: d_states, global: d_global, traces, sum_gradients: d_sums } = self;
        for (index, trace) in traces.iter().enumerate().rev() {
            let rows = transposed.architecture.get_layer_rows(index);
            add_outer_products(
                &mut gradient[rows.global_matrix.clone()],
                &[trace.global_hidden],
                &[*d_global],
            );
            let d_hidden =
                mask(multiply(d_global, &weights[rows.global_matrix]), &trace.global_hidden);
            add(d_global, d_hidden);

            add_outer_products(
                &mut gradient[rows.vertex_matrix.clone()],
                &trace.activations,
                d_states,
            );
            let (mut d_context, mut d_self_scale) = ([0.0; C], [0.0; C]);
            d_sums.clear();
            for ((d_state, activation), state) in
                d_states.iter_mut().zip(&trace.activations).zip(&trace.states)
            {
                let mut d_activation = multiply(d_state, &weights[rows.vertex_matrix.clone()]);
                add_product(&mut d_activation, d_hidden, &[POOL_FACTOR; C]);
                let d_sum = mask(d_activation, activation);
                add(&mut d_context, d_sum);
                add_product(&mut d_self_scale, d_sum, state);
                add_product(d_state, d_sum, &weights[rows.self_scale]);
                d_sums.push(d_sum);
            }
            graph.for_each_edge(
                #[inline(always)]
                |Edge { receiver, sender, relation }| {
                    let (d_sum, row) =
                        (d_sums[receiver], rows.relation_scales.start + relation as usize);
                    add_product(&mut gradient[row], d_sum, &trace.states[sender]);
                    add_product(&mut d_states[sender], d_sum, &weights[row]);
                },
            );
            add(&mut gradient[rows.self_scale], d_self_scale);
            add(&mut gradient[rows.bias], d_context);
            add_outer_products(
                &mut gradient[rows.context_matrix.clone()],
                &[trace.rectified_global],
                &[d_context],
            );
            add(
                d_global,
                mask(multiply(&d_context, &weights[rows.context_matrix]), &trace.rectified_global),
            );
        }
        graph.for_each_edge(
            #[inline(always)]
            |Edge { receiver, relation, .. }| {
                add(&mut gradient[Architecture::get_edge_row(relation)], d_states[receiver]);
            },
        );
        for (&flags, d_state) in graph.vertices.iter().zip(d_states.iter()) {
            add(&mut gradient[Architecture::get_vertex_row(flags)], *d_state);
        }
        for (index, &value) in graph.globals.iter().enumerate() {
            add(&mut gradient[Architecture::get_global_row(index, value)], *d_global);
        }
    }
}

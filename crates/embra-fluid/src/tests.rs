//! Compares the solver with known results.

use glam::{Vec3A, Vec4};

use crate::cell::Cell;
use crate::multigrid::TOLERANCE;
use crate::simulation::{State, Stepper};
use crate::{Air, Combustion, Fluid, Grid, Obstacle, ObstacleShape, Source, Turbulence};

const STEP_SECONDS: f32 = 1.0 / 40.0;

/// Returns a fluid of 2 m with no randomness, drag or decay.
fn create_calm_fluid(source: Source) -> Fluid {
    Fluid::new()
        .grid(Grid::new().resolution(32))
        .air(Air::new().vorticity(0.0).drag(0.0).cooling(0.0).dissipation(0.0))
        .turbulence(Turbulence::new().strength(0.0))
        .sources(vec![source.noise(0.0)])
}

/// A cell's center and its state.
struct Sample {
    position: Vec3A,
    cell: Cell,
}

fn simulate_steps(fluid: &Fluid, step_count: u32) -> Vec<Sample> {
    let mut stepper = Stepper::new(fluid, STEP_SECONDS);
    let mut state = State::new(fluid, stepper.domain.layout);
    (0..step_count).for_each(|_| stepper.step_state(&mut state));
    let mut positions = stepper.domain.layout.create_field(None);
    let domain = &stepper.domain;
    domain
        .layout
        .update_cells(&mut positions, |site, position| *position = Some(domain.get_position(site)));
    let samples = positions.into_iter().zip(state.cells);
    samples.filter_map(|(position, cell)| Some(Sample { position: position?, cell })).collect()
}

fn sum_smoke(samples: &[Sample]) -> f32 {
    samples.iter().map(|sample| sample.cell.get_smoke()).sum()
}

fn compute_centroid(samples: &[Sample]) -> Vec3A {
    let moments = samples.iter().map(|sample| sample.position * sample.cell.get_smoke());
    moments.sum::<Vec3A>() / sum_smoke(samples)
}

#[test]
fn projection_removes_the_divergence_of_a_random_field() {
    let obstacles =
        vec![Obstacle::new(), Obstacle::new().shape(ObstacleShape::Box).position([0.4, 0.3, 0.0])];
    for (seed, size) in [[2.0, 2.0, 2.0], [1.3, 2.0, 0.7], [2.0, 0.3, 1.1]].into_iter().enumerate()
    {
        let grid = Grid::new().resolution(27).size(size).ground(seed > 0);
        let fluid = Fluid::new().grid(grid).obstacles(obstacles.clone());
        let Stepper { mut projection, domain, .. } = Stepper::new(&fluid, STEP_SECONDS);
        let State { mut cells, mut pressure, .. } = State::new(&fluid, domain.layout);
        let mut generator = fastrand::Rng::with_seed(seed as u64);
        for cell in &mut cells {
            cell.velocity = Vec4::new(generator.f32(), generator.f32(), generator.f32(), 0.0);
        }
        projection.solve_pressure(&cells, &mut pressure);
        let [before, after] = [None, Some(&pressure[..])].map(|pressure| {
            let mut outflows = domain.layout.create_field(0.0);
            domain.layout.update_cells(&mut outflows, |site, outflow| {
                *outflow = projection.compute_outflow(&cells, pressure, site.index);
            });
            outflows.iter().map(|outflow| outflow * outflow).sum::<f32>().sqrt()
        });
        assert!(before > 10.0 && after <= 1.01 * TOLERANCE * before, "{before} became {after}");
    }
}

#[test]
fn plume_is_symmetric_and_rises() {
    let fluid = create_calm_fluid(Source::new().smoke(1.0));
    let [early, late] = [15, 40].map(|step_count| simulate_steps(&fluid, step_count));
    assert!(compute_centroid(&late).y > compute_centroid(&early).y + 0.1);
    let get_smoke = |[x, y, z]: [usize; 3]| late[x + 32 * y + 32 * 32 * z].cell.get_smoke();
    for index in 0..late.len() {
        let [x, y, z] = [index % 32, index / 32 % 32, index / (32 * 32)];
        for image in [[31 - x, y, z], [x, y, 31 - z], [z, y, x]] {
            assert!((get_smoke(image) - get_smoke([x, y, z])).abs() < 0.01, "at {x}, {y}, {z}");
        }
    }
}

/// A sphere of the air's density drags half of its mass along, so it accelerates at two thirds of its buoyancy.
#[test]
fn hot_sphere_accelerates_at_two_thirds_of_its_buoyancy() {
    let source = Source::new().position([0.0, 1.0, 0.0]).radius([0.35; 3]).temperature(1.0);
    let fluid = create_calm_fluid(source);
    let samples = simulate_steps(&fluid, 1);
    let center = samples.iter().find(|sample| sample.position.distance(Vec3A::Y) < 0.06).unwrap();
    let ratio = center.cell.velocity.y / (fluid.air.buoyancy * STEP_SECONDS);
    assert!((ratio - 2.0 / 3.0).abs() < 0.02, "the ratio is {ratio}");
}

#[test]
fn wind_carries_a_puff_at_its_speed_and_keeps_its_mass() {
    let source =
        Source::new().position([-0.5, 1.0, 0.0]).radius([0.3; 3]).smoke(1.0).temperature(0.0);
    let mut fluid = create_calm_fluid(source.duration(Some(0.01)));
    fluid.air.wind = [1.0, 0.0, 0.0];
    let [first, last] = [1, 41].map(|step_count| simulate_steps(&fluid, step_count));
    let displacement = compute_centroid(&last) - compute_centroid(&first);
    let mass_ratio = sum_smoke(&last) / sum_smoke(&first);
    // The limiter clips the undershoot behind the puff, which adds a little mass there.
    let is_within_a_cell = displacement.distance(Vec3A::X) < fluid.grid.get_cell_size();
    assert!(is_within_a_cell && (mass_ratio - 1.0).abs() < 0.1, "{displacement}, {mass_ratio}");
}

#[test]
fn obstacle_stays_empty_and_deflects_a_plume() {
    let slab =
        Obstacle::new().shape(ObstacleShape::Box).position([0.0, 0.9, 0.0]).size([1.0, 0.25, 1.0]);
    let open = create_calm_fluid(Source::new().smoke(1.0).temperature(1.0));
    let blocked = open.clone().obstacles(vec![slab]);
    let [open_smoke, blocked_smoke] = [open, blocked].map(|fluid| {
        let mut samples = simulate_steps(&fluid, 45);
        samples.retain(|Sample { position, .. }| {
            position.y > 0.85 && position.with_y(0.0).length() < 0.3
        });
        sum_smoke(&samples)
    });
    assert!(
        open_smoke > 50.0 && blocked_smoke < 0.01 * open_smoke,
        "{open_smoke}, {blocked_smoke}"
    );
}

#[test]
fn fuel_burns_only_above_its_ignition_temperature() {
    let [cold, hot] = [0.0, 0.5].map(|temperature| {
        let source = Source::new().fuel(1.0).temperature(temperature);
        let fluid = create_calm_fluid(source).combustion(Combustion::new().ignition(0.2));
        sum_smoke(&simulate_steps(&fluid, 5))
    });
    assert!(cold == 0.0 && hot > 10.0, "{cold}, {hot}");
}

#[test]
fn vorticity_confinement_keeps_a_vortex_ring_sharp() {
    let [plain, confined] = [0.0, 10.0].map(|vorticity| {
        let source = Source::new().velocity(Some([0.0, 1.5, 0.0])).temperature(0.0);
        let mut fluid = create_calm_fluid(source.duration(Some(0.15)));
        fluid.air.vorticity = vorticity;
        let samples = simulate_steps(&fluid, 40);
        let shears =
            samples.array_windows().map(|[a, b]| a.cell.velocity.distance(b.cell.velocity));
        shears.fold(0.0, f32::max)
    });
    assert!(confined > 1.5 * plain, "{plain}, {confined}");
}

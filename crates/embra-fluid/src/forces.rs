//! Accelerates the gas: buoyancy, drag, turbulence and vorticity confinement.

use glam::{Vec3A, Vec4};

use crate::cell::Cell;
use crate::description::Fluid;
use crate::domain::{Domain, TimeStep};

/// Turbulence is full where the smoke's density and the temperature add up to this.
const FULL_TURBULENCE_GAS: f32 = 0.25;

/// Writes each cell's curl to `curls`, in meters per second for each cell, with its length as the fourth component.
fn write_curls(domain: &Domain, cells: &[Cell], curls: &mut [Vec4]) {
    domain.layout.update_cells(curls, |site, result| {
        let [x, y, z] = domain.layout.strides.map(|stride| {
            0.5 * (cells[site.index + stride].velocity - cells[site.index - stride].velocity)
        });
        let curl = Vec3A::new(y.z - z.y, z.x - x.z, x.y - y.x);
        *result = curl.extend(curl.length());
    });
}

/// Changes the velocities of `cells` by the forces during `step`. `curls` is scratch space.
pub(crate) fn apply_forces(
    fluid: &Fluid,
    domain: &Domain,
    step: TimeStep,
    cells: &mut [Cell],
    curls: &mut [Vec4],
) {
    let Fluid { air, turbulence, .. } = fluid;
    let wind = Vec3A::from(air.wind);
    let retention = step.compute_retention(air.drag);
    write_curls(domain, cells, curls);
    domain.layout.update_cells(cells, |site, cell| {
        let lift = air.buoyancy * cell.get_temperature() - air.smoke_weight * cell.get_smoke();
        let [x, y, z] = domain
            .layout
            .strides
            .map(|stride| curls[site.index + stride].w - curls[site.index - stride].w);
        // The offset keeps rounding errors from choosing a direction where the curl is even.
        let gradient = Vec3A::new(x, y, z);
        let toward_eddy = gradient / (gradient.length() + 1e-3);
        let confinement = air.vorticity * toward_eddy.cross(Vec3A::from_vec4(curls[site.index]));
        let mut acceleration = confinement + lift * Vec3A::Y;
        let presence = ((cell.get_smoke() + cell.get_temperature()) / FULL_TURBULENCE_GAS).min(1.0);
        if presence > 0.01 {
            let point = domain.get_position(site) / turbulence.size;
            let noise = domain.noise.sample(point, step.start_time * turbulence.rate);
            acceleration += Vec3A::from_vec4(noise) * (turbulence.strength * presence);
        }
        let velocity = wind.lerp(Vec3A::from_vec4(cell.velocity), retention);
        cell.velocity = (velocity + acceleration * step.seconds).extend(0.0);
    });
}

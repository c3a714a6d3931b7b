//! Budgets on instances, particles and spawns, and their enforcement.

mod enforcer;
mod store;
mod usage;

pub(crate) use enforcer::{BudgetEnforcer, Scene};
pub(crate) use store::Budgets;

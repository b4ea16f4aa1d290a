mod assist;
mod corpus;
mod fixtures;
mod plans;
mod robustness;

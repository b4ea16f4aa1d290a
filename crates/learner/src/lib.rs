//! Scores columns by how well they predict a yes or no.

//! The functions that the session has. Naming each one keeps the others out of the download.

use std::sync::Arc;

use datafusion::config::ConfigOptions;
use datafusion::functions::{core, datetime, math, regex, string, unicode};
use datafusion::logical_expr::planner::ExprPlanner;
use datafusion::logical_expr::{AggregateUDF, ScalarUDF, WindowUDF};
use datafusion::{functions_aggregate as aggregate, functions_window as window};

use crate::mends;

pub(crate) struct Functions {
    pub scalars: Vec<Arc<ScalarUDF>>,
    pub aggregates: Vec<Arc<AggregateUDF>>,
    pub windows: Vec<Arc<WindowUDF>>,
    pub planners: Vec<Arc<dyn ExprPlanner>>,
}

impl Functions {
    #[rustfmt::skip]
    pub fn new(config: &ConfigOptions) -> Self {
        let mut scalars = vec![
            core::coalesce(), core::greatest(), core::least(), core::nullif(),

            math::abs(), math::atan(), math::atan2(), math::cbrt(), math::ceil(), math::cos(),
            math::degrees(), math::floor(), math::pi(), math::radians(), math::random(),
            math::signum(), math::sin(), math::tan(),

            string::ascii(), string::btrim(), string::chr(),
            string::contains(), string::ends_with(), string::levenshtein(), string::lower(),
            string::ltrim(), string::rtrim(), string::split_part(), string::starts_with(),
            string::upper(), unicode::character_length(), unicode::initcap(), unicode::left(),
            unicode::reverse(), unicode::right(), unicode::strpos(), unicode::substr_index(),
            unicode::translate(), regex::regexp_count(), regex::regexp_like(),
            mends::regexp_replace(),
            mends::text::substr(), mends::text::repeat(), mends::text::replace(),
            mends::text::lpad(), mends::text::rpad(), mends::concat::concat(),
            mends::concat::concat_ws(),

            datetime::current_date(), datetime::date_part(), datetime::make_date(),
            datetime::now(config), datetime::to_char(), datetime::to_date(),
            datetime::to_timestamp_micros(config), datetime::to_timestamp_seconds(config),
            mends::date_trunc(),
        ];
        scalars.extend(mends::numbers());
        let aggregates = vec![
            aggregate::any_value::any_value_udaf(), aggregate::average::avg_udaf(),
            aggregate::bool_and_or::bool_and_udaf(), aggregate::bool_and_or::bool_or_udaf(),
            mends::corr(), aggregate::count::count_udaf(),
            aggregate::covariance::covar_pop_udaf(), aggregate::covariance::covar_samp_udaf(),
            aggregate::first_last::first_value_udaf(), aggregate::first_last::last_value_udaf(),
            aggregate::grouping::grouping_udaf(), mends::median(),
            aggregate::min_max::max_udaf(), aggregate::min_max::min_udaf(),
            aggregate::regr::regr_intercept_udaf(), aggregate::regr::regr_r2_udaf(),
            aggregate::regr::regr_slope_udaf(), aggregate::stddev::stddev_udaf(),
            aggregate::stddev::stddev_pop_udaf(), aggregate::string_agg::string_agg_udaf(),
            aggregate::variance::var_samp_udaf(), aggregate::variance::var_pop_udaf(),
            mends::sum(), mends::only_value(), mends::percentile_cont(),
        ];
        let planners: Vec<Arc<dyn ExprPlanner>> = vec![
            Arc::new(mends::Operators::new()),
            Arc::new(mends::CallNames),
            Arc::new(aggregate::planner::AggregateFunctionPlanner),
            Arc::new(window::planner::WindowFunctionPlanner),
        ];
        Self { scalars, aggregates, windows: window::all_default_window_functions(), planners }
    }
}

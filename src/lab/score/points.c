#include "points.h"

#include <math.h>

double result_utilization(const trace_result *result) {
  if (result->fault || result->heap_bytes == 0)
    return 0;
  return (double)result->source->peak_bytes / (double)result->heap_bytes;
}

double result_kops(const trace_result *result) {
  if (result->fault || result->seconds.best <= 0)
    return 0;
  return (double)result->source->op_count / result->seconds.best / 1000;
}

/* `part` is TRACE_UTILIZATION_ONLY or TRACE_THROUGHPUT_ONLY. */
static bool counts_for(const trace_result *result, trace_weight part) {
  return result->source->weight == TRACE_SCORED || result->source->weight == part;
}

static bool any_counts_for(const trace_result *results, size_t count, trace_weight part) {
  for (size_t i = 0; i < count; i++)
    if (counts_for(&results[i], part))
      return true;
  return false;
}

static double mean_utilization(const trace_result *results, size_t count, bool by_weight) {
  double sum = 0, traces = 0;
  for (const trace_result *each = results; each < results + count; each++) {
    if (each->fault || (by_weight && !counts_for(each, TRACE_UTILIZATION_ONLY)))
      continue;
    sum += result_utilization(each);
    traces++;
  }
  return traces > 0 ? sum / traces : 0;
}

/* The harmonic mean is the speed that the traces would have together if all were equally long. */
static double mean_kops(const trace_result *results, size_t count, bool by_weight,
                        rules_mean mean) {
  double ops = 0, seconds = 0, logarithms = 0;
  for (const trace_result *each = results; each < results + count; each++) {
    if (each->fault || (by_weight && !counts_for(each, TRACE_THROUGHPUT_ONLY)))
      continue;
    double length = (double)each->source->op_count;
    ops += mean == MEAN_OF_TOTALS ? length : 1;
    seconds += mean == MEAN_OF_TOTALS ? each->seconds.best : each->seconds.best / length;
    logarithms += log(result_kops(each));
  }
  if (seconds <= 0)
    return 0;
  return mean == MEAN_GEOMETRIC ? exp(logarithms / ops) : ops / seconds / 1000;
}

static double climb(rules_ramp ramp, double value) {
  if (value <= ramp.from)
    return 0;
  return value >= ramp.to ? ramp.points : ramp.points * (value - ramp.from) / (ramp.to - ramp.from);
}

points points_earned(const trace_result *results, size_t count, const lab_rules *rules,
                     double reference_kops) {
  bool weighs_space = rules->weighted && any_counts_for(results, count, TRACE_UTILIZATION_ONLY);
  bool weighs_time = rules->weighted && any_counts_for(results, count, TRACE_THROUGHPUT_ONLY);
  points earned = {.utilization = mean_utilization(results, count, weighs_space),
                   .kops = mean_kops(results, count, weighs_time, rules->mean),
                   .ignores_weights = rules->weighted && !(weighs_space && weighs_time)};
  for (size_t i = 0; i < count; i++)
    earned.failures += results[i].fault != NULL;
  return earned.failures ? earned : points_partial(earned, count, rules, reference_kops);
}

points points_partial(points earned, size_t count, const lab_rules *rules, double reference_kops) {
  double share = (double)(count - earned.failures) / (double)count;
  double speed = earned.kops / (rules->by_reference ? reference_kops : 1);
  if (earned.utilization < rules->utilization.required || speed < rules->throughput.required)
    share = 0;
  earned.for_utilization = share * climb(rules->utilization, earned.utilization);
  earned.for_throughput = share * climb(rules->throughput, speed);
  earned.total = earned.for_utilization + earned.for_throughput;
  return earned;
}

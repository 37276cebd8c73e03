"""Finding codes that answer the same question. A model gets at most one of most of these groups."""

UNUSABLE = ("too_few", "inverted_score", "no_signal")
QUALITY = (
    "flags_nobody",
    "flags_everybody",
    "below_naive",
    "false_alarms",
    "many_missed",
    "no_cut_off",
    "sound",
    "modest",
)
CHAMPION = ("switch_model", "keep_model", "cannot_tell_yet")
COST = ("saving", "keep_cut_off", "set_cut_off", "baseline_as_good", "beats_baseline", "above_baseline")
TOP = ("top_of_list", "top_as_random", "top_is_all")
LIMIT = ("within_limit", "limit_broken", "limit_out_of_reach", "limit_costs_more")
BY_GOAL = {"top": TOP, "limit": LIMIT, "cost": COST}

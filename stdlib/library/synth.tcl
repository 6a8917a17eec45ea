# Implements a design out of context, and writes its reports into a folder.
lassign $argv design constraints top part reports

read_verilog -sv [list $design]
read_xdc [list $constraints]
synth_design -top $top -part $part -mode out_of_context -flatten_hierarchy rebuilt
report_utilization -file $reports/synthesis.rpt

opt_design
place_design
report_utilization -file $reports/utilization.rpt
report_utilization -hierarchical -file $reports/hierarchy.rpt

route_design
report_timing_summary -file $reports/timing.rpt

# Packages the Verilog in the current folder, which kernel.xml describes, as a Vitis kernel.
lassign $argv kernel

set file [open kernel.xml]
set buses {s_axi_control}
foreach port [regexp -all -inline {<port\s[^>]*>} [read $file]] {
  if {[string match {*mode="master"*} $port] && [regexp {\sname="([^"]*)"} $port -> name]} {
    lappend buses $name
  }
}
close $file

create_project -force kernel project
add_files -norecurse [glob -nocomplain main.sv toplevel.v]
ipx::package_project -root_dir core -vendor user.org -library RTLKernel -taxonomy /KernelIP \
    -import_files -set_current true

set core [ipx::current_core]
set_property -dict {sdx_kernel true sdx_kernel_type rtl} $core
foreach bus $buses {
  ipx::associate_bus_interfaces -busif $bus -clock ap_clk $core
}
ipx::update_checksums $core
ipx::save_core $core
close_project

package_xo -force -xo_path $kernel -kernel_name Toplevel -ip_directory core -kernel_xml kernel.xml

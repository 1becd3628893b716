add_component(boinc_task search boinc_api pugixml)

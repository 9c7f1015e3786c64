from ecsphys.shipping.pyinstaller import find_installed

pre_find_module_path = find_installed

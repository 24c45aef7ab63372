"""The network, its settings, its checkpoint folder and the devices that it runs on."""

"""The DDoS detector against its targets. Run each as `python -m benchmarks.ddos.NAME`."""

"""Find QR codes and judge where they lead."""

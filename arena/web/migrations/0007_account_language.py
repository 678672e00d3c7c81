from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = (("web", "0006_choices_and_reviews"),)

    operations = (migrations.AddField("account", "language", models.CharField(blank=True, default="", max_length=8)),)
